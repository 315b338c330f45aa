// Each layer's loss and gradient, against central differences of the reference in double precision.
#include <cmath>

#include "models/network/backprop.h"
#include "support/every_target.h"
#include "support/networks.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;
using enum Activation;

std::vector<size_t> trained_places(const Network& network) {
  std::vector<size_t> places;
  for (const Layer& layer : network.layers()) {
    Layer::for_blocks(layer, [&](const Dense& block, Role role) {
      for (size_t i = 0; role != Role::untrained && i < block.size(); ++i) {
        if (i % padded(block.outputs) < block.outputs) places.push_back(block.offset + i);
      }
    });
  }
  return places;
}

void expect_gradients_match_differences(const Network& network, const Examples& examples) {
  const Rows rows = all_rows(examples.targets.size());
  Backprop backprop(network, examples, rows.size());
  Recorder masks;
  const auto no_update = [](const Slice&) {};
  backprop.run(rows, 1, no_update, &masks);
  const double loss = backprop.run(rows, 1, no_update);
  std::vector<double> point(network.parameters().begin(), network.parameters().end());
  const auto reference = [&] { return mean_loss_of(network, point, examples, &masks); };
  EXPECT_NEAR(loss, reference(), 1e-5 * std::abs(loss));
  // The padding's gradient must be zero, or it would leak into the weights.
  std::vector<double> derivatives(point.size());
  for (const size_t i : trained_places(network)) {
    constexpr double h = 1e-7;
    point[i] += h;
    const double above = reference();
    point[i] -= 2 * h;
    derivatives[i] = (above - reference()) / (2 * h);
    point[i] += h;
  }
  for (size_t i = 0; i < derivatives.size(); ++i)
    ASSERT_NEAR(backprop.gradients()[i], derivatives[i], 1e-5 * (1 + std::abs(derivatives[i])))
        << i;
}

class Gradients : public OnEveryTarget {
 protected:
  void check(const std::vector<Layer>& layers, size_t rows = 5) {
    const size_t outputs = layers.back().outputs();
    const Network network =
        with_random_weights(layers, outputs > 1 ? Loss::cross_entropy : Loss::squared, random);
    expect_gradients_match_differences(
        network, random_examples(rows, network.inputs(), outputs > 1 ? outputs : 0, random));
  }
  // The layer before shows that the gradient comes back through this one.
  void check_between_dense_layers(const Layer& layer, size_t rows = 5) {
    check({{Dense{2, layer.inputs(), true, sigmoid}}, layer, {Dense{layer.outputs(), 2}}}, rows);
  }

  Random random = test_random(4);
};
INSTANTIATE_TEST_SUITE_P(, Gradients, Gradients::targets(), Gradients::name);

TEST_P(Gradients, OfEveryActivationAndLoss) {
  for (const Activation phi : all_values<Activation>()) {
    for (const auto& [loss, classes] :
         {std::pair{Loss::cross_entropy, 3UL}, {Loss::squared, 3}, {Loss::squared, 0}}) {
      SCOPED_TRACE(name_of(phi) + ", " + name_of(loss));
      Examples examples = random_examples(7, 3, classes, random);
      examples.weights = {1, 0.5, 2, 0, 1.5, 1, 1};
      const Dense last{4, std::max(classes, 1UL), true, classes > 0 ? phi : identity};
      expect_gradients_match_differences(
          random_network({{3, 5, true, phi}, {5, 4, false, phi}, last}, loss, random), examples);
    }
  }
}

TEST_P(Gradients, OverSeveralChunksAndSlices) {
  check({{.core = Dense{2, 2, true, tanh}, .dropout = 0.5}, {Dense{2, 2}}}, 1030);
  check({{Dense{101, 3, true, tanh}}, {Dense{3, 1}}}, 3);
  check({normalised(2, 1, identity)}, 520);
  check({{Kan(19, 1, {2, 1})}}, 2);
}

TEST_P(Gradients, OfBatchNorm) {
  for (const Activation phi : {identity, relu, sigmoid, gelu}) {
    SCOPED_TRACE(name_of(phi));
    check({normalised(3, 17, phi), normalised(17, 3, phi), {Dense{3, 2}}}, 7);
    check({normalised(3, 2, phi)});
    check_between_dense_layers(normalised(3, 4, phi), 1);
  }
}

TEST_P(Gradients, OfDropoutAfterEachKindOfLayer) {
  for (Layer layer : std::vector<Layer>{{Dense{3, 17, true, tanh}},
                                        normalised(3, 4, sigmoid),
                                        {Kan(2, 3, {})},
                                        {mixture_of(3, 2, {{2, 3}})},
                                        {convolution_of({{2, 2}, 3, 1, 2}, 3, sigmoid)}}) {
    SCOPED_TRACE(layer.core.index());
    layer.dropout = 0.25;
    check_between_dense_layers(layer);
  }
}

TEST_P(Gradients, OfSkipConnections) {
  const Layer plain = residual_of({{Dense{3, 3, true, sigmoid}}});
  Layer inner = normalised(3, 3, tanh);
  inner.dropout = 0.25;
  const Layer with_all = residual_of({inner}, 0.5);
  check_between_dense_layers(plain);
  check_between_dense_layers(with_all);
  check({plain, with_all, plain});
}

TEST_P(Gradients, OfNestedLayers) {
  for (const auto& [name, layer] : nested_layers(2)) {
    SCOPED_TRACE(name);
    check({layer}, 9);
    check_between_dense_layers(layer, 9);
    check_between_dense_layers(layer, 1);  // some experts get no row
  }
}

TEST_P(Gradients, OfKanLayersWithinAndBeyondTheirGrids) {
  for (size_t order = 1; order <= SplineShape::highest_order; ++order) {
    SCOPED_TRACE(order);
    check({{Kan(2, 2, {4, order})}, {Kan(2, 1, {1, order})}}, 6);
    check_between_dense_layers({Kan(2, 2, {3, order})});
  }
  check({{Kan(1, 17, {2, 2})}, {Kan(17, 1, {2, 1})}}, 3);
}

TEST_P(Gradients, OfAMixtureAndItsBalanceLoss) {
  for (const size_t top_k : {1, 2, 3}) {
    SCOPED_TRACE(top_k);
    Mixture mixture = mixture_of(3, top_k, {{2, 3, true, sigmoid}, {3, 2, false, tanh}});
    check({{mixture}}, 7);
    mixture.balance = 1;
    check_between_dense_layers({mixture}, 7);
  }
  check({{mixture_of(17, 2, {{2, 1}})}});  // some experts get no row
}

TEST_P(Gradients, OfLayerNorm) {
  for (const size_t width : {3, 16, 17}) check_between_dense_layers({LayerNorm(width)});
  check({{LayerNorm(3)}});
}

TEST_P(Gradients, OfTransformersWithEachFeedForwardNetwork) {
  for (uint64_t seed = 0; seed < 9; ++seed) {
    SCOPED_TRACE(seed);
    random = test_random(seed);
    const Network network = any_transformer(random, all_values<FeedForward>()[seed % 3], 3);
    expect_gradients_match_differences(network, random_examples(2, network.inputs(), 3, random));
  }
}

TEST_P(Gradients, OfConvolutions) {
  for (const ConvolutionShape& shape :
       {ConvolutionShape{{3, 4}, 3, 0, 1}, ConvolutionShape{{3, 3, 2}, 3, 1, 2},
        ConvolutionShape{{2, 5}, 2, 1, 3}, ConvolutionShape{{2, 1, 3}, 1, 0, 1},
        ConvolutionShape{{1, 2}, 5, 2, 1}}) {
    SCOPED_TRACE(testing::Message() << "size " << shape.size << ", pool " << shape.pool);
    for (const Activation phi : {relu, gelu, identity})
      check_between_dense_layers({convolution_of(shape, 2, phi)}, 2);
  }
  for (const size_t filters : {16, 17}) {
    check({{convolution_of({{2, 2}, 1, 0, 1}, filters, sigmoid)},
           {convolution_of({{2, 2, filters}, 2, 1, 2}, 2, tanh)},
           {Dense{2, 1}}},
          2);
  }
}

}  // namespace
}  // namespace workings
