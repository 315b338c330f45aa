#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace workings {

// Subsets and batches are lists of rows; the rows themselves are stored once.
using Row = uint32_t;
using Rows = std::vector<Row>;

inline Rows all_rows(size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), Row{0});
  return rows;
}

}  // namespace workings
