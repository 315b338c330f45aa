#include <gmock/gmock.h>

#include "models/network/init.h"
#include "support/errors.h"
#include "support/every_gpu.h"
#include "support/networks.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;
using testing::FloatNear;
using testing::Pointwise;

using GpuNetwork = OnEveryGpu;
INSTANTIATE_TEST_SUITE_P(, GpuNetwork, GpuNetwork::gpus(), GpuNetwork::name);

// Any mix of what the back end takes, with widths on both sides of a cache line.
Network any_dense_network(size_t inputs, size_t outputs, Random& random, bool drops) {
  std::vector<Layer> layers;
  for (size_t left = 1 + random.below(4); left-- > 0; inputs = layers.back().outputs()) {
    const bool skips = left > 0 && random.below(2) == 0;
    const size_t width = left == 0 ? outputs : skips ? inputs : 14 + random.below(5);
    Activation activation = any_of_kind<Activation>(random);
    if (activation == Activation::step) activation = Activation::relu;  // a rounding can flip it
    layers.push_back(random.below(3) == 0
                         ? normalised(inputs, width, activation)
                         : Layer{Dense{inputs, width, random.below(4) > 0, activation}});
    layers.back().dropout = drops && random.below(2) == 0 ? 0.3F : 0;
    if (skips) layers.back() = residual_of({layers.back()}, 0.5);
  }
  return with_random_weights(layers, outputs > 1 ? any_loss_for_classes(random) : Loss::squared,
                             random);
}

TEST_P(GpuNetwork, EveryActivationAndItsSlopeAgreeWithPlainLoops) {
  for (const Activation activation : all_values<Activation>()) {
    for (const float z : {-200.0F, -9.0F, -1.3F, -0.01F, 0.02F, 0.7F, 11.0F, 200.0F}) {
      Network network({{Dense{1, 1, true, activation}}}, Loss::squared);
      network.layers()[0].as<Dense>()->bias(network.parameters().data())[0] = z;
      const double a = activate(activation, z);
      const Examples examples{Matrix(1, 1), Task::regression, 0, {a - 1}};
      EXPECT_NEAR(network.predict_on_gpu(examples.features, Rows{0}).values[0], a,
                  1e-6 * (1 + std::abs(a)))
          << name_of(activation) << " at " << z;
      OptimizerState memory;
      const auto backend = make_gpu_backend({network, memory, examples, 1});
      backend->differentiate(Rows{0}, 0, nullptr);
      EXPECT_NEAR(backend->gradients()[line_floats], derivative_of(activation, z), 1e-4)
          << name_of(activation) << " at " << z;
    }
  }
}

TEST_P(GpuNetwork, DecaysAndAveragesItsWeightsAsTheCpuDoes) {
  Random random = test_random(1);
  const Examples examples = random_examples(200, 9, 3, random);
  const NetworkOptions options = with_defaults({.hidden = {12},
                                                .batch = BatchSize{8},
                                                .epochs = 2,
                                                .early_stopping = true,
                                                .weight_decay = 3,
                                                .averages_weights = true},
                                               200);
  const auto result_on = [&](Device device) {
    Trainer trainer(make_network(examples, options, 0), examples, all_rows(200), options, 0,
                    device);
    while (!trainer.stopped()) trainer.step();
    return trainer.result().parameters();
  };
  EXPECT_THAT(result_on(Device::cuda), Pointwise(FloatNear(1e-4F), result_on(Device::cpu)));
}

TEST_P(GpuNetwork, PredictsAsPlainLoopsDo) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Random random = test_random(seed);
    const Network network = any_dense_network(15 + seed % 3, 1 + seed % 17, random, true);
    const Features x = random_matrix(seed == 0 ? 4100 : 9, network.inputs(), random);
    const Rows rows = all_rows(row_count(x));
    const Predictions found = network.predict_on_gpu(x, rows);
    const std::vector<double> parameters(network.parameters().begin(), network.parameters().end());
    for (const Row r : {Row{0}, rows.back()}) {
      const auto wanted = scores_of(network, parameters, std::get<Matrix>(x).view().row(r));
      for (size_t c = 0; c < wanted.size(); ++c) {
        ASSERT_NEAR(found.scores(r, c), wanted[c], 1e-4 * (1 + std::abs(wanted[c]))) << seed;
        if (!network.gives_probabilities()) continue;
        ASSERT_NEAR(found.probabilities(r, c), softmax_of(wanted)[c], 1e-4) << seed;
      }
    }
  }
}

// The processor's gradients are held to finite differences in models_test.
TEST_P(GpuNetwork, HasTheProcessorsLossesAndGradients) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const size_t classes = seed % 3 == 0 ? 0 : 2 + random.below(16);
    Examples examples = random_examples(40, 15 + seed % 3, classes, random);
    while (seed % 2 == 0 && examples.weights.size() < 40)
      examples.weights.push_back(static_cast<float>(random.uniform(0, 2)));
    Network network = any_dense_network(15 + seed % 3, std::max<size_t>(1, classes), random, true);
    Rows batch = all_rows(40);
    random.shuffle(std::span(batch));
    batch.resize(seed % 10 == 0 ? 1 : 33);
    OptimizerState memory;
    const auto cpu = make_cpu_backend({network, memory, examples, batch.size()});
    const auto gpu = make_gpu_backend({network, memory, examples, batch.size()});
    const double loss = cpu->differentiate(batch, seed, nullptr);
    ASSERT_NEAR(gpu->differentiate(batch, seed, nullptr), loss, 1e-4 * (1 + loss));
    const float size = std::abs(std::ranges::max(cpu->gradients(), {}, fabsf));
    ASSERT_THAT(gpu->gradients(), Pointwise(FloatNear(1e-4F * (1 + size)), cpu->gradients()));
    const double mean = cpu->mean_loss(all_rows(40));
    ASSERT_NEAR(gpu->mean_loss(all_rows(40)), mean, 1e-4 * (1 + mean));
  }
}

// Central differences of the mean loss check both back ends.
TEST_P(GpuNetwork, HasTheGradientOfEveryRegressionLoss) {
  for (const Loss loss : {Loss::absolute, Loss::quantile, Loss::poisson, Loss::gamma}) {
    Random random = test_random(0);
    Examples examples = random_examples(40, 3, 0, random);
    for (double& target : examples.targets) target = std::exp(target);
    Network network({{Dense{3, 1, true, Activation::identity}}}, {loss, 0.8});
    float& bias = network.layers()[0].as<Dense>()->bias(network.parameters().data())[0];
    const size_t at = &bias - network.parameters().data();
    for (const auto make : {make_cpu_backend, make_gpu_backend}) {
      OptimizerState memory;
      const auto backend = make({network, memory, examples, 40});
      const auto loss_at = [&](float value) {
        bias = value;
        backend->send();
        return backend->differentiate(all_rows(40), 0, nullptr);
      };
      const double slope = (loss_at(0.502F) - loss_at(0.498F)) / 0.004;
      loss_at(0.5F);
      EXPECT_NEAR(backend->gradients()[at], slope, 1e-3) << name_of(loss);
    }
  }
}

// Three epochs with a short last batch: both sizes are done directly, recorded and replayed.
TEST_P(GpuNetwork, TakesTheProcessorsStepsWithEveryOptimizer) {
  for (uint64_t seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const Examples examples = random_examples(70, 6, seed % 4, random);
    if (examples.classes == 1) continue;
    NetworkOptions options = any_update(random);
    options.optimizer = all_values<Optimizer>()[seed % 6];
    options.hidden = {9, 9};
    options.activation = Activation::tanh;
    options.epochs = 3;
    options.epsilon = 1e-4;  // else a gradient of 0 but for rounding makes a whole step
    options.dropout = random.below(2) == 0 ? 0.2 : 0;
    options.batch_norm = random.below(2) == 0;
    options.residual = random.below(2) == 0;
    options.nesterov = random.below(2) == 0;
    options.early_stopping = random.below(2) == 0;
    options.doubles_output_l2 = seed % 5 < 3;
    options = with_defaults(options, 70);
    if (options.batch) options.batch = BatchSize{25};
    const Network start = make_network(examples, options, seed);
    Trainer cpu(start, examples, all_rows(70), options, seed);
    Trainer gpu(start, examples, all_rows(70), options, seed, Device::cuda);
    while (!cpu.stopped()) {
      cpu.step();
      gpu.step();
    }
    ASSERT_EQ(gpu.stopped(), cpu.stopped());
    ASSERT_NE(gpu.result().weights_hash(), start.weights_hash());
    ASSERT_THAT(gpu.result().parameters(), Pointwise(FloatNear(1e-4), cpu.result().parameters()));
    ASSERT_NEAR(gpu.risk(), cpu.risk(), 1e-4);
  }
}

TEST_P(GpuNetwork, GoesOnFromACheckpointInTheMiddleOfAnEpoch) {
  Random random = test_random(1);
  const Examples examples = random_examples(100, 6, 3, random);
  const NetworkOptions options =
      with_defaults({.hidden = {8}, .epochs = 3, .dropout = 0.1, .batch_norm = true}, 100);
  Trainer whole(make_network(examples, options, 0), examples, all_rows(100), options, 0,
                Device::cuda);
  while (whole.steps() < 6) whole.step();
  TrainerState state = whole.state();
  Trainer resumed(whole.network(), examples, all_rows(100), options, 0, Device::cuda);
  resumed.resume(std::move(state));
  for (Trainer* trainer : {&whole, &resumed}) {
    while (!trainer->stopped()) trainer->step();
  }
  EXPECT_THAT(resumed.result().parameters(),
              Pointwise(FloatNear(1e-6), whole.result().parameters()));
}

TEST_P(GpuNetwork, RefusesOtherLayers) {
  const Network network({{Kan(2, 1, {})}}, Loss::squared);
  EXPECT_THAT(error_of([&] { network.predict_on_gpu(Matrix(1, 2), Rows{0}); }),
              testing::HasSubstr("layers are all dense"));
  const Network nested({nested_layers(2).at("residual MLP")}, Loss::squared);
  EXPECT_THAT(error_of([&] { nested.predict_on_gpu(Matrix(1, 2), Rows{0}); }),
              testing::HasSubstr("only around a single dense layer"));
}

}  // namespace
}  // namespace workings
