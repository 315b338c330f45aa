#include "explain/network/b_splines.h"

namespace workings {
namespace {

// A uniform B-spline around its centre. For order 3, at a distance d: (max(0, 2 − d)³ − 4 max(0, 1
// − d)³) / 6
Formula uniform_b_spline(size_t order, double centre, const Formula& position) {
  const Formula distance(Op::if_positive,
                         {position - centre, position - centre, centre - position});
  const auto degree = static_cast<double>(order);
  Formula sum;
  double binomial = 1;  // order + 1 choose j
  for (size_t j = 0; 2 * j < order + 1; ++j) {
    const auto step = static_cast<double>(j);
    Formula term(Op::max, {0, (degree + 1) / 2 - step - distance});
    if (order > 1) term = {Op::power, {term, degree}};
    sum = j == 0 ? term : j % 2 == 1 ? sum - binomial * term : sum + binomial * term;
    binomial *= (degree + 1 - step) / (step + 1);
  }
  double factorial = 1;
  for (size_t k = 2; k <= order; ++k) factorial *= static_cast<double>(k);
  return order > 1 ? sum / factorial : sum;
}

}  // namespace

Formula b_spline(SplineShape shape, size_t spline, const Formula& inside) {
  return uniform_b_spline(shape.order, shape.peak_of(spline), inside);
}

Formula b_spline_derivative(SplineShape shape, size_t spline, const Formula& inside) {
  const double centre = shape.peak_of(spline);
  if (shape.order > 1)
    return uniform_b_spline(shape.order - 1, centre - 0.5, inside) -
           uniform_b_spline(shape.order - 1, centre + 0.5, inside);
  // At a corner the derivative is the one to its right, except at the grid's high end.
  const auto passed = [&](double knot, const Formula& then, const Formula& otherwise) {
    if (knot >= static_cast<double>(shape.intervals)) return otherwise;
    return knot <= 0 ? then : Formula(Op::if_positive, {knot - inside, otherwise, then});
  };
  return passed(centre, passed(centre + 1, 0, -1), passed(centre - 1, 1, 0));
}

}  // namespace workings
