#pragma once

#include "models/trees/ranked_column.h"

namespace workings {

// The features quantized into at most 255 bins each, for histogram-based boosting as in LightGBM.
struct Bins {
  struct Column {
    bool categorical = false;
    size_t count = 0;                // of bins; missing values go in one extra bin
    std::vector<double> thresholds;  // between each bin and the next
  };
  static constexpr size_t max_bins = 255;

  Bins(const Features& features, const Rows& training_rows);

  size_t rows;
  std::vector<Column> columns;
  std::vector<uint8_t> by_row;     // row-major, for building histograms
  std::vector<uint8_t> by_column;  // column-major, for partitioning a leaf's rows
};

}  // namespace workings
