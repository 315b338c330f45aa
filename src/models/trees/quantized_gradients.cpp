#include "models/trees/quantized_gradients.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/parallel.h"

namespace workings {
namespace {

constexpr size_t block_rows = kernels::GradientBlock::max_rows;

// The power of 2 that scales this total to just under 2⁶².
double scale_for(double total) {
  return std::ldexp(1, 61 - std::ilogb(std::isfinite(total) ? total : 1e300));
}

}  // namespace

QuantizedGradients::QuantizedGradients(size_t rows)
    : rows_(rows),
      pairs_(padded(rows)),
      blocks_(divide_up(rows, block_rows)),
      units_{.rows_mask = (int64_t{1} << std::bit_width(rows)) - 1} {}

// The units depend on the totals, which are known only afterwards. The last tree's units are
// usually still right, so they are tried first.
void QuantizedGradients::compute(GradientSource source, size_t threads) {
  for (bool has_right_units = false; !has_right_units;) {
    parallel_for(threads, [&](size_t thread) {
      kernels::GradientBlock block;
      const Range own = shard_range(blocks_.size(), thread, threads);
      for (size_t b = own.begin; b < own.end; ++b) {
        const Range rows{b * block_rows, std::min(rows_, (b + 1) * block_rows)};
        source(rows, block);
        blocks_[b] = kernels::quantize(block, rows.size(), units_, &pairs_[rows.begin]);
      }
    });
    double gradient = 1e-200;
    double hessian = 0;
    for (const kernels::BlockTotals& block : blocks_) {
      gradient += block.absolute_gradient;
      hessian += block.hessian;
    }
    const kernels::FixedPoint right{scale_for(gradient), scale_for(std::max(hessian, min_hessian)),
                                    units_.rows_mask};
    has_right_units = std::exchange(units_, right) == right;
  }
  total_ = {};
  for (const kernels::BlockTotals& block : blocks_) total_ = total_ + block.sum;
}

}  // namespace workings
