#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "features/scaling.h"
#include "models/network/init.h"
#include "support/networks.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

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
