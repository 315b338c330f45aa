#pragma once

#include "data/numeric.h"
#include "data/table.h"

// What the target shows about a doubtful column or cell, and the other way round.
namespace workings {

// A value for each row of the whole table, and NaN where it has none. Empty if there is no target.
struct TargetValues {
  std::vector<double> values;
  bool are_classes = false;
};

// Whether each class comes in one run of rows, or nearly so.
bool is_sorted_by_class(const TargetValues& target);

// Whether a regression's target follows this column closely, with noise. In a file that is merely
// sorted by the target, it follows a serial number without any.
bool is_noisy_function_of(const TargetValues& target, const std::vector<double>& column);

// An input's `inliers`, less any bound whose outliers clearly predict the target. Those are real.
Bounds unexplained_by_target(Bounds inliers, const std::vector<double>& column,
                             const TargetValues& target);

// The target's `inliers`, less any bound whose outliers some other column singles out.
Bounds unexplained_by_inputs(Bounds inliers, const Table& table, size_t target_column);

}  // namespace workings
