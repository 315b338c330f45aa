#pragma once

#include "table/table.h"

namespace workings {

struct TaskGuess {
  Task task;
  Text reason;  // for a note; empty where the column leaves no doubt
};

// Guesses whether a target column is for classification or regression.
TaskGuess guess_task(const Table& table, size_t column);

}  // namespace workings
