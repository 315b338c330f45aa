#pragma once

#include "features/numeric.h"
#include "table/table.h"

// Outliers that cannot be real measurements: typos, and sentinel values such as −9999.
namespace workings {

// -999, 9999, 99999.9 and their like.
bool is_sentinel(double value);

// The bounds that exclude such values, if there are any. NaNs are ignored.
Bounds find_inliers(std::span<const double> values);

// "'age' runs from 21 to 80, except for 9999 in line 7". Empty if there are no bounds.
Text describe_outliers(const Table& table, size_t column, Bounds inliers);

}  // namespace workings
