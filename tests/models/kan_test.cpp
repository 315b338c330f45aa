// Placing, refining and pruning a KAN's edges.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "models/network/edges.h"
#include "support/networks.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;
using testing::DoubleNear;
using testing::Pointwise;

std::vector<double> values_of(const Network& network, const Features& features) {
  return network.predict(features, all_rows(row_count(features))).values;
}

ConstView ends_of(const Network& network, size_t layer) {
  return network.layers()[layer].as<Kan>()->ends.weights(network.parameters().data());
}

class Kans : public testing::Test {
 protected:
  // Only x₁ and x₂ matter.
  Examples two_bends(size_t rows, size_t features) {
    Examples examples = random_examples(rows, features, 0, random);
    const Matrix& x = std::get<Matrix>(examples.features);
    for (size_t r = 0; r < rows; ++r)
      examples.targets[r] = std::sin(3 * x(r, 0)) + x(r, 1) * x(r, 1);
    return examples;
  }

  Random random = test_random(10);
};

TEST_F(Kans, AGridSpansItsInput) {
  Matrix x = random_matrix(50, 2, random);
  x(7, 1) = -4;
  x(9, 1) = 30;
  const Network network =
      regrid(with_random_weights({{Kan(2, 1, {})}}, Loss::squared, random), x, all_rows(50));
  EXPECT_EQ(ends_of(network, 0)(0, 1), -4);
  EXPECT_EQ(ends_of(network, 0)(1, 1), 30);
}

TEST_F(Kans, AConstantColumnOfAMillionSurvivesAGridUpdate) {
  Matrix x = random_matrix(50, 2, random);
  for (size_t r = 0; r < 50; ++r) x(r, 1) = 1e6F;
  const Network start =
      with_random_weights({{Kan(2, 3, {})}, {Kan(3, 1, {})}}, Loss::squared, random);
  for (const size_t intervals : {0, 5, 200}) {
    const Network network = regrid(start, x, all_rows(50), intervals);
    EXPECT_TRUE(
        std::ranges::all_of(network.parameters(), [](float w) { return std::isfinite(w); }));
    EXPECT_LT(ends_of(network, 0)(0, 1), 1e6F);
    EXPECT_GT(ends_of(network, 0)(1, 1), 1e6F);
    const double before = values_of(start, x)[0];
    EXPECT_NEAR(values_of(network, x)[0], before, 1e-4 * std::abs(before)) << intervals;
  }
}

TEST_F(Kans, BeyondItsGridASplineGoesOnAlongItsTangent) {
  for (size_t order = 1; order <= SplineShape::highest_order; ++order) {
    Network network = with_random_weights({{Kan(1, 1, {4, order})}}, Loss::squared, random);
    const Kan& kan = *network.layers()[0].as<Kan>();
    float* parameters = network.parameters().data();
    kan.edges.weights(parameters)(kan.shape.splines(), 0) = 0;  // no silu
    for (const size_t side : {0, 1}) {
      const double end = ends_of(network, 0)(side, 0);
      const double out = side == 0 ? -1 : 1;
      const auto y = edge_values(
          kan, parameters, 0, 0,
          std::array{end - out / 1000, end, end + out / 1000, end + out, end + 100 * out});
      const double slope = y[3] - y[1];
      EXPECT_NEAR(1000 * (y[1] - y[0]), slope, 0.05) << order;
      EXPECT_NEAR(1000 * (y[2] - y[1]), slope, 0.005) << order;
      EXPECT_NEAR((y[4] - y[1]) / 100, slope, 1e-4) << order;
    }
  }
}

TEST_F(Kans, RefiningAGridKeepsTheFunction) {
  const Features x = random_matrix(100, 2, random);
  const Features wider = random_matrix(100, 2, random, 1.5);
  for (size_t order = 1; order <= SplineShape::highest_order; ++order) {
    // The old knots are among the new, so nothing at all is lost.
    const Network coarse = regrid(
        with_random_weights({{Kan(2, 1, {3, order})}}, Loss::squared, random), x, all_rows(100), 3);
    const Network fine = regrid(coarse, x, all_rows(100), 12);
    EXPECT_EQ(fine.layers()[0].as<Kan>()->shape.intervals, 12);
    EXPECT_THAT(values_of(fine, x), Pointwise(DoubleNear(1e-5), values_of(coarse, x))) << order;
    EXPECT_THAT(values_of(fine, wider), Pointwise(DoubleNear(1e-3), values_of(coarse, wider)));
  }
  const Examples examples = two_bends(100, 2);
  const Network deep =
      trained(examples, {.hidden = {2}, .optimizer = Optimizer::lbfgs, .epochs = 20, .grid = {3}})
          ->result();
  EXPECT_THAT(values_of(regrid(deep, examples.features, all_rows(100), 20), examples.features),
              Pointwise(DoubleNear(0.005), values_of(deep, examples.features)));
}

TEST_F(Kans, FinerGridsFitCloser) {
  const Examples examples = two_bends(200, 2);
  NetworkOptions options{.hidden = {}, .optimizer = Optimizer::lbfgs, .epochs = 120, .grid = {3}};
  const double coarse = loss_of(trained(examples, options)->result(), examples);
  options.grid = {3, 6, 12};
  const Network fine = trained(examples, options)->result();
  EXPECT_EQ(fine.layers()[0].as<Kan>()->shape.intervals, 12);
  EXPECT_LT(loss_of(fine, examples), coarse / 100);
}

TEST_F(Kans, PruningDropsAFlatNodeAndKeepsWhatItAdded) {
  Network network = with_random_weights({{Kan(2, 3, {})}, {Kan(3, 1, {})}}, Loss::squared, random);
  const Kan& first = *network.layers()[0].as<Kan>();
  const View weights = first.edges.weights(network.parameters().data());
  for (size_t r = 0; r < weights.rows; ++r)
    weights(r, 1) = r % first.shape.per_input() < first.shape.splines() ? 0.2F : 0;
  const Features x = random_matrix(100, 2, random);
  const Network pruned = prune(network, x, all_rows(100), 0.001);
  EXPECT_EQ(count_edges(network), 9);
  EXPECT_EQ(count_edges(pruned), 6);
  EXPECT_EQ(pruned.layers()[0].outputs(), 2);
  EXPECT_THAT(values_of(pruned, x), Pointwise(DoubleNear(1e-4), values_of(network, x)));
}

TEST_F(Kans, PruningAfterTrainingLeavesTheEdgesThatMatter) {
  const Examples examples = two_bends(200, 5);
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const Network network =
        trained(examples, {.hidden = {}, .epochs = 60, .l1 = 1e-3, .grid = {5}, .prune = 0.1}, seed)
            ->result();
    EXPECT_EQ(count_edges(network), 2);
    EXPECT_LT(loss_of(network, examples), 0.005);
  }
}

}  // namespace
}  // namespace workings
