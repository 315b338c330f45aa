#pragma once

#include "base/matrix.h"

// A KAN's edges. Only order + 1 B-splines are non-zero at a point, so none of this costs more on
// a finer grid.
namespace workings {

struct SplineShape {
  static constexpr size_t highest_order = 5;

  size_t intervals = 5;
  size_t order = 3;

  size_t splines() const { return intervals + order; }
  // Where a B-spline has its maximum, in intervals from the grid's low end.
  double peak_of(size_t spline) const {
    return static_cast<double>(spline) - static_cast<double>(order - 1) / 2;
  }
  // Rows of weights: one for each spline, then one for silu. Each has a column for each output.
  size_t per_input() const { return splines() + 1; }
  // The basis functions that can be non-zero at a point: order + 1 splines, then silu.
  size_t terms() const { return order + 2; }
  // Which of an input's rows of weights multiplies this term, for a point in this interval.
  size_t weight_of(size_t term, float interval) const {
    return term <= order ? static_cast<size_t>(interval) + term : splines();
  }
};

namespace kernels {

// A row for each sample.
struct SplineTerms {
  View positions;    // optional: how many intervals x lies above the grid's low end
  View intervals;    // the one that x is in or nearest to, which is also its first spline's number
  View values;       // for each term, a padded row of all the inputs
  View derivatives;  // optional: their derivatives by x

  SplineTerms slice(Range rows) const {
    return {positions.slice(rows), intervals.slice(rows), values.slice(rows),
            derivatives.slice(rows)};
  }
};

// `ends` has two rows: each input's grid runs from the first to the second. Beyond it, each spline
// is extrapolated linearly.
void spline_terms(SplineShape shape, ConstView ends, ConstView x, const SplineTerms& out);

// out = Σ term × weight
void spline_sums(SplineShape shape, const SplineTerms& terms, ConstView weights, View out);
// out = ∂L/∂x: for each input, Σ δ × the edge's derivative
void spline_backward(SplineShape shape, const SplineTerms& terms, ConstView weights,
                     ConstView delta, View out);
// Σ δ × term, for the weights of some inputs
void spline_gradients(SplineShape shape, const SplineTerms& terms, ConstView delta, Range inputs,
                      View gradients);

}  // namespace kernels
}  // namespace workings
