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
  // In intervals from the grid's low end.
  double centre_of(size_t spline) const {
    return static_cast<double>(spline) - static_cast<double>(order - 1) / 2;
  }
  // Rows of weights: one for each spline, then one for silu. Each has a column for each output.
  size_t per_input() const { return splines() + 1; }
  // Those that count at a point: its splines, then silu.
  size_t terms() const { return order + 2; }
  // Among an input's rows, for a point in this interval.
  size_t weight_of(size_t term, float interval) const {
    return term <= order ? static_cast<size_t>(interval) + term : splines();
  }
};

namespace kernels {

// A row for each sample.
struct SplineTerms {
  View positions;  // optional: how many intervals x lies above the grid's low end
  View intervals;  // the one that x is in or nearest to, which is also its first spline's number
  View values;     // for each term, a padded row of all the inputs
  View slopes;     // optional: their derivatives by x

  SplineTerms slice(Range rows) const {
    return {positions.slice(rows), intervals.slice(rows), values.slice(rows), slopes.slice(rows)};
  }
};

// `ends` has two rows: each input's grid runs from the first to the second. Beyond it, each spline
// goes on along its tangent.
void spline_terms(SplineShape shape, ConstView ends, ConstView x, const SplineTerms& out);

// out = Σ term × weight
void spline_sums(SplineShape shape, const SplineTerms& terms, ConstView weights, View out);
// For each input, out = Σ δ × the edge's slope
void spline_errors(SplineShape shape, const SplineTerms& terms, ConstView weights, ConstView delta,
                   View out);
// Σ δ × term, for the weights of some inputs
void spline_gradients(SplineShape shape, const SplineTerms& terms, ConstView delta, Range inputs,
                      View gradients);

}  // namespace kernels
}  // namespace workings
