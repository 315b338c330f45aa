#pragma once

#include "workflow/selection/folds.h"

namespace workings {

// The names of the columns from which alone a tree predicts the target almost without error.
// Each gets a note.
std::vector<std::string> find_leaks(const Folds& folds, const TrainOptions& options, Notes& notes);

}  // namespace workings
