#pragma once

#include "data/table.h"

namespace workings {

struct TaskGuess {
  Task task;
  Text reason;  // for a note; empty where the column leaves no doubt
};

// Whether a target column holds classes or amounts.
TaskGuess guess_task(const Table& table, size_t column);

}  // namespace workings
