#pragma once

#include "features/schema.h"
#include "table/table.h"

namespace workings {

// Finds the task and the classes from the whole column. fit_target adds the scaling and baseline.
Target describe_target(const Table& table, size_t column, std::optional<Task> task, Notes& notes);

// `values` are those of read_targets.
void fit_target(Target& target, const std::vector<double>& values, const Rows& rows, bool scaled);

inline constexpr double unknown_class = -1;

struct Targets {
  std::vector<double> values;  // by row: a class's index, `unknown_class`, or an unscaled value
  Rows labelled;               // the rows that have one
};

Targets read_targets(const Target& target, const Table& table, size_t column, Notes& notes);

}  // namespace workings
