#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "data/scaling.h"
#include "models/network/backprop.h"
#include "models/network/init.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

void expect_gradients_match_differences(const Network& network, const Examples& examples) {
  const Rows rows = all_rows(examples.targets.size());
  Backprop backprop(network, examples, rows.size());
  const double loss = backprop.run(rows, 0, [](const Slice&) {});
  std::vector<double> point(network.parameters().begin(), network.parameters().end());
  EXPECT_NEAR(loss, mean_loss_of(network, point, examples), 1e-5 * loss);
  // The padding is included: its gradient must be zero, or it would leak into the weights.
  for (size_t i = 0; i < point.size(); ++i) {
    constexpr double h = 1e-7;
    point[i] += h;
    const double above = mean_loss_of(network, point, examples);
    point[i] -= 2 * h;
    const double slope = (above - mean_loss_of(network, point, examples)) / (2 * h);
    point[i] += h;
    ASSERT_NEAR(backprop.gradients()[i], slope, 1e-5 * (1 + std::abs(slope))) << i;
  }
}

TEST(Backprop, MatchesFiniteDifferencesForEveryActivationAndLoss) {
  Random random = test_random(4);
  for (const Activation phi : all_values<Activation>()) {
    for (const auto& [loss, classes] :
         {std::pair{Loss::cross_entropy, 3UL}, {Loss::squared, 3}, {Loss::squared, 0}}) {
      SCOPED_TRACE(name_of(phi) + ", " + name_of(loss));
      Examples examples = random_examples(7, 3, classes, random);
      examples.weights = {1, 0.5, 2, 0, 1.5, 1, 1};
      const Dense last{4, std::max(classes, 1UL), true, classes > 0 ? phi : Activation::identity};
      expect_gradients_match_differences(
          random_network({{3, 5, true, phi}, {5, 4, false, phi}, last}, loss, random), examples);
    }
  }
}

TEST(Backprop, MatchesFiniteDifferencesOverSeveralChunksAndSlices) {
  Random random = test_random(5);
  expect_gradients_match_differences(
      random_network({{2, 3, true, Activation::tanh}, {3, 2}}, Loss::cross_entropy, random),
      random_examples(1100, 2, 2, random));
  expect_gradients_match_differences(
      random_network({{101, 3, true, Activation::tanh}, {3, 1}}, Loss::squared, random),
      random_examples(3, 101, 0, random));
}

TEST(Network, PredictsARowAloneAsInABatchAndAsPlainLoopsDo) {
  Random random = test_random(6);
  const Network network =
      random_network({{9, 70, true, Activation::gelu}, {70, 5}}, Loss::cross_entropy, random);
  const Matrix x = random_matrix(250, 9, random);
  const Features features = x;
  const Predictions batch = network.predict(features, all_rows(250));
  const std::vector<double> parameters(network.parameters().begin(), network.parameters().end());
  for (Row row = 0; row < 250; ++row) {
    const Predictions alone = network.predict(features, Rows{row});
    const auto expected = softmax_of(scores_of(network, parameters, x.view().row(row)));
    ASSERT_EQ(batch.values[row], std::ranges::max_element(expected) - expected.begin());
    for (size_t c = 0; c < 5; ++c) {
      ASSERT_EQ(alone.probabilities(0, c), batch.probabilities(row, c));
      ASSERT_NEAR(alone.probabilities(0, c), expected[c], 1e-5);
    }
  }
}

TEST(Init, DrawsFromTheTextbookDistributions) {
  Random random = test_random(7);
  const Examples examples = random_examples(1, 200, 2, random);
  const auto weights = [&](Init init, Activation activation, size_t layer) {
    const Network network =
        make_network(examples, {.hidden = {100, 300}, .activation = activation, .init = init}, 1);
    const ConstView stored =
        network.layers()[layer].as<Dense>()->weights(network.parameters().data());
    Moments moments;
    for (size_t r = 0; r < stored.rows; ++r) {
      for (size_t c = 0; c < stored.cols; ++c) moments.add(stored(r, c));
    }
    return moments;
  };
  EXPECT_NEAR(weights(Init::xavier, Activation::relu, 0).highest(), std::sqrt(6.0 / 300), 1e-4);
  EXPECT_NEAR(weights(Init::fan_in, Activation::relu, 0).lowest(), -1 / std::sqrt(200), 1e-4);
  EXPECT_NEAR(weights(Init::kaiming, Activation::relu, 0).deviation(), 0.1, 2e-3);
  EXPECT_NEAR(weights(Init::lecun, Activation::relu, 1).deviation(), 0.1, 2e-3);
  EXPECT_NEAR(weights(Init::automatic, Activation::relu, 1).deviation(), std::sqrt(0.02), 2e-3);
  EXPECT_NEAR(weights(Init::automatic, Activation::selu, 1).deviation(), 0.1, 2e-3);
  EXPECT_NEAR(weights(Init::automatic, Activation::tanh, 1).highest(), std::sqrt(6.0 / 400), 1e-4);
}

}  // namespace
}  // namespace workings
