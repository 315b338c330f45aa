#pragma once

#include "features/schema.h"
#include "table/table.h"

namespace workings {

// Finds the task and the classes from the whole column. fit_target adds the scaling and baseline.
Target describe_target(const Table& table, size_t column, std::optional<Task> task, Notes& notes);

// `values` are those of read_targets, and `offsets` those of any trend.
void fit_target(Target& target, const std::vector<double>& values, const Rows& rows, bool scaled,
                std::span<const double> offsets = {});

// The class that `label` names, or else the rarer of two. Throws if there are not two to name.
size_t positive_class(const Target& target, const std::optional<std::string>& label,
                      const std::vector<double>& values, const Rows& rows);

// These two turn a regression model's outputs for `rows` into predictions; see Target. They leave a
// class as it is.
void unscale(const Target& target, std::span<double> values);
void finish_values(const Target& target, std::span<const double> offsets, std::span<const Row> rows,
                   std::span<double> values);

inline constexpr double unknown_class = -1;

struct Targets {
  std::vector<double> values;  // by row: a class's index, `unknown_class`, or an unscaled value
  Rows labelled;               // the rows that have one
};

Targets read_targets(const Target& target, const Table& table, size_t column, Notes& notes);

}  // namespace workings
