#pragma once

#include "base/split.h"
#include "kernels/histogram.h"

namespace workings {

// The features quantized into at most 255 bins each, for histogram-based boosting as in LightGBM.
// Bin 0 is an extra one for missing values. The thresholds come from the training rows alone.
struct Bins {
  struct Column {
    bool categorical = false;
    size_t count = 0;                // of bins, without bin 0; each level of a category has one
    std::vector<double> thresholds;  // between each bin and the next, for a numeric feature
  };
  static constexpr size_t max_bins = 255;

  Bins(const Features& features, Split own_rows, size_t numeric_bins = max_bins);

  size_t groups() const { return group_starts.size() - 1; }
  size_t row_stride() const { return groups() * kernels::group_width; }

  Split rows;
  std::vector<Column> columns;
  // Where each group of features starts in a histogram, and where the last ends.
  std::vector<size_t> group_starts;
  // Row by row: the training rows, and then the held-out rows.
  std::vector<uint8_t, LineAllocator<uint8_t>> cells;
};

}  // namespace workings
