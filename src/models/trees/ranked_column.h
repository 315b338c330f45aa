#pragma once

#include "base/examples.h"

namespace workings {

// A column in which each value is replaced by its rank among the column's distinct values. A tree
// needs only this order, and small ranks can be counted instead of sorted.
struct RankedColumn {
  std::vector<double> values;  // in ascending order; for categories, each level's index
  bool categorical = false;
  // One rank for each row, in the narrowest type that holds them.
  std::variant<std::vector<uint8_t>, std::vector<uint16_t>, std::vector<uint32_t>> ranks;

  // The rank of a missing value.
  uint32_t missing() const { return static_cast<uint32_t>(values.size()); }
};

struct RankedTable {
  RankedTable(const Features& features, Rows own_rows);

  Rows rows;
  std::vector<RankedColumn> columns;
};

// A finite threshold with low ≤ t < high, however large or close the two are. Their midpoint goes
// left both as a double and as a float, which is how ONNX and NumPy users may pass it.
double threshold_between(double low, double high);

// Drops the rows of weight 0, which must not influence even a threshold.
Rows rows_with_weight(const Examples& examples, Rows rows);

}  // namespace workings
