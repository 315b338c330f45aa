#pragma once

#include "models/trees/ranks.h"

namespace workings {

// The columns in coarse steps, a byte for each cell: what boosting searches.
struct Bins {
  struct Column {
    bool categorical = false;
    size_t count = 0;                // of bins; missing cells are in the one after them
    std::vector<double> thresholds;  // between each bin and the next
  };
  static constexpr size_t most = 255;

  Bins(const Features& features, const Rows& own);

  size_t rows;
  std::vector<Column> columns;
  std::vector<uint8_t> by_row;     // for counting
  std::vector<uint8_t> by_column;  // for parting rows
};

}  // namespace workings
