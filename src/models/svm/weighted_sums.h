#pragma once

#include "base/function_ref.h"
#include "base/matrix.h"
#include "kernels/dot.h"

namespace workings {

// Σ weight × K(query, point), over each segment of the points and for each row of weights. A
// query's sums lie together, segment by segment.
struct WeightedSums {
  std::span<const Range> segments;
  kernels::WeightRows weights;

  size_t per_query() const { return segments.size() * weights.count; }
};

// Takes the positions of some queries, and their sums.
using UseSums = FunctionRef<void(Range, const double*)>;

}  // namespace workings
