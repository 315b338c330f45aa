#include "kernels/spline.h"

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"
#include "support/every_target.h"
#include "support/files.h"

namespace workings {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Each x is an input of its own, and all have one grid.
struct Terms {
  Terms(SplineShape spline_shape, float low, float high, const std::vector<double>& xs)
      : shape(spline_shape),
        intervals(1, xs.size()),
        values(1, shape.terms() * padded(xs.size())),
        derivatives(values) {
    Matrix ends(2, xs.size());
    Matrix x(1, xs.size());
    for (size_t i = 0; i < xs.size(); ++i) {
      ends(0, i) = low;
      ends(1, i) = high;
      x(0, i) = static_cast<float>(xs[i]);
    }
    kernels::spline_terms(shape, ends.view(), x.view(),
                          {{}, intervals.view(), values.view(), derivatives.view()});
  }

  std::vector<double> of_every_spline(const Matrix& terms, size_t input) const {
    std::vector<double> all(shape.splines());
    for (size_t k = 0; k <= shape.order; ++k)
      all.at(shape.weight_of(k, intervals(0, input))) =
          terms(0, k * intervals.view().stride() + input);
    return all;
  }

  SplineShape shape;
  Matrix intervals;
  Matrix values;
  Matrix derivatives;
};

using Splines = test::OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, Splines, Splines::targets(), Splines::name);

TEST_P(Splines, HaveSciPysValuesAndSlopes) {
  const Json fixture =
      Json::parse(read_file(test::source_path("tests/kernels/scipy_splines.json")));
  const std::vector<double> xs = fixture["x"];
  for (size_t order = 1; order <= SplineShape::highest_order; ++order) {
    const Terms terms({fixture["intervals"], order}, fixture["low"], fixture["high"], xs);
    for (size_t i = 0; i < xs.size(); ++i) {
      for (const auto& [name, found] :
           {std::pair{"values", terms.values}, {"slopes", terms.derivatives}}) {
        const std::vector<double> expected = fixture[name + std::to_string(order)][i];
        EXPECT_THAT(terms.of_every_spline(found, i), Pointwise(DoubleNear(1e-6), expected))
            << name << " of order " << order << " at " << xs[i];
      }
    }
  }
}

// The interval is an index into the weights.
TEST_P(Splines, FindAnIntervalForAnyFloat) {
  const Terms terms({5, 3}, -1, 1, {-HUGE_VAL, -3e38, NAN, 3e38, HUGE_VAL});
  EXPECT_THAT(std::span(terms.intervals.view().data, 5),
              testing::ElementsAre(0, 0, testing::AllOf(testing::Ge(0), testing::Le(4)), 4, 4));
}

}  // namespace
}  // namespace workings
