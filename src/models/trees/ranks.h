#pragma once

#include "base/examples.h"

namespace workings {

// A column in which each cell is replaced by its place among the column's distinct values. A tree
// needs no more, and small ranks can be counted where numbers would have to be sorted.
struct RankedColumn {
  std::vector<double> values;  // rising; for categories, the number of every level
  bool categorical = false;
  // For each of the ranked rows, in the narrowest type that holds them.
  std::variant<std::vector<uint8_t>, std::vector<uint16_t>, std::vector<uint32_t>> ranks;

  uint32_t missing() const { return static_cast<uint32_t>(values.size()); }
};

std::vector<RankedColumn> rank_columns(const Features& features, const Rows& rows);

// A finite threshold with low ≤ t < high, however large or close the two are. A value in their
// middle goes left whether it is held as a double or as a float, as ONNX and NumPy users may.
double threshold_between(double low, double high);

// The rows that count: a row of weight 0 must not even move a threshold.
Rows with_weight(const Examples& examples, Rows rows);

}  // namespace workings
