#pragma once

#include "base/function_ref.h"
#include "base/matrix.h"
#include "kernels/dot.h"

namespace workings {

// A request for Σ weight × K(query, point), over each segment of the points and for each row of
// weights. One query's sums are contiguous, segment by segment.
struct WeightedSums {
  std::span<const Range> segments;
  kernels::WeightRows weights;

  size_t per_query() const { return segments.size() * weights.count; }
};

// Receives a block of queries, by position, and their sums.
using UseSums = FunctionRef<void(Range, const double*)>;

}  // namespace workings
