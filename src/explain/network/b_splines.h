#pragma once

#include "kernels/spline.h"
#include "sheet/formula.h"

// B-splines as a person would write them, which is not how the kernels compute them. A place is
// counted in intervals from the grid's low end.
namespace workings {

// `inside` is a place within the grid.
Formula b_spline(SplineShape shape, size_t spline, const Formula& inside);
// By the place.
Formula b_spline_slope(SplineShape shape, size_t spline, const Formula& inside);

}  // namespace workings
