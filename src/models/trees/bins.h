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
  using Bytes = std::vector<uint8_t, LineAllocator<uint8_t>>;
  static constexpr size_t max_bins = 255;

  Bins(const Features& features, Split own_rows);

  size_t groups() const { return group_starts.size() - 1; }
  size_t row_stride() const { return groups() * kernels::group_width; }
  // The bins of the training rows, followed by those of the held-out rows.
  const uint8_t* column(size_t feature) const {
    return &by_column[feature * (rows.train.size() + rows.held_out.size())];
  }

  Split rows;
  std::vector<Column> columns;
  // Where each group of features starts in a histogram, and where the last ends.
  std::vector<size_t> group_starts;
  Bytes by_row;     // of the training rows, for building histograms
  Bytes by_column;  // for partitioning a leaf's rows
};

}  // namespace workings
