#pragma once

#include "features/numeric.h"
#include "table/table.h"

// Uses the target to judge a doubtful column or outlier, and the inputs to judge the target's
// outliers.
namespace workings {

// The target of each row, and NaN where it has none. Empty if there is no target.
struct TargetValues {
  std::vector<double> values;
  bool are_classes = false;
};

// Whether each class comes in one run of rows, or nearly so.
bool is_sorted_by_class(const TargetValues& target);

// Whether a regression's target follows this column closely, with noise. In a file that is merely
// sorted by the target, it follows a serial number without any.
bool is_noisy_function_of(const TargetValues& target, const std::vector<double>& column);

// Drops any bound of an input's `inliers` whose outliers clearly predict the target, since such
// values are real.
Bounds unexplained_by_target(Bounds inliers, const std::vector<double>& column,
                             const TargetValues& target);

// Drops any bound of the target's `inliers` whose outliers another column singles out.
Bounds unexplained_by_inputs(Bounds inliers, const Table& table, size_t target_column);

}  // namespace workings
