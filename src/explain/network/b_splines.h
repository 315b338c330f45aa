#pragma once

#include "kernels/spline.h"
#include "sheet/formula.h"

// B-splines as a person would write them, which is not how the kernels compute them. A position
// is counted in intervals from the grid's low end.
namespace workings {

// `inside` is a position within the grid.
Formula b_spline(SplineShape shape, size_t spline, const Formula& inside);
// With respect to the position.
Formula b_spline_derivative(SplineShape shape, size_t spline, const Formula& inside);

}  // namespace workings
