// What holds for every kind of layer, and what batch norm, dropout and mixtures promise.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parallel.h"
#include "models/network/backprop.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/thread_ranks.h"

namespace workings {
namespace {

using namespace test;

// Large enough for the work to be shared among threads.
std::map<std::string, NetworkOptions> large_kinds() {
  return {
      {"batch norm", {.hidden = {130, 33}, .batch_norm = true}},
      {"dropout", {.hidden = {130, 33}, .dropout = 0.3}},
      {"skip", {.hidden = {67, 67}, .residual = true}},
      {"kan", {.hidden = {19}, .grid = {3, 5}}},
      {"moe", {.hidden = {67}, .experts = 5}},
      {"transformer", {.hidden = {9}, .dropout = 0.3, .transformer = TransformerOptions{2, 2, 6}}},
      {"transformer of mixtures",
       {.hidden = {5},
        .experts = 3,
        .image = ImageShape{4, 5, 2},
        .transformer = TransformerOptions{2, 3, 18, FeedForward::moe}}},
      {"cnn", {.hidden = {9}, .filters = {5, 17}, .image = ImageShape{4, 5, 2}}}};
}

Buffer parameters_after_training(const Examples& examples, const NetworkOptions& options,
                                 size_t threads, bool recording) {
  Buffer parameters;
  with_threads(threads, [&] {
    const auto trainer = trainer_for(examples, options);
    while (!trainer->stopped()) {
      Recorder recorder;
      trainer->step(recording ? &recorder : nullptr);
    }
    parameters = trainer->result().parameters();
  });
  return parameters;
}

class Layers : public testing::Test {
 protected:
  Random random = test_random(9);
};

TEST_F(Layers, NeitherThreadsNorARecorderChangeABit) {
  const Examples examples = random_examples(170, 40, 3, random);
  for (auto [name, options] : large_kinds()) {
    options.epochs = 2;
    for (const Optimizer optimizer : {Optimizer::adam, Optimizer::lbfgs}) {
      SCOPED_TRACE(name + ", " + name_of(optimizer));
      options.optimizer = optimizer;
      options.batch = optimizer == Optimizer::adam ? BatchSize{75} : BatchSize{};
      const Buffer alone = parameters_after_training(examples, options, 1, false);
      EXPECT_TRUE(alone == parameters_after_training(examples, options, 2, false));
      EXPECT_TRUE(alone == parameters_after_training(examples, options, 3, true));
    }
  }
}

TEST_F(Layers, PredictARowAloneAsInABatchAndAsPlainLoopsDo) {
  for (uint64_t seed = 0; seed < 75; ++seed) {
    SCOPED_TRACE(seed);
    random = test_random(seed);
    const Network network = seed < 60
                                ? any_network(random, 20)
                                : any_transformer(random, all_values<FeedForward>()[seed % 3], 20);
    const Matrix x = random_matrix(100, network.inputs(), random);
    const Features features = x;
    const Matrix batch = network.predict(features, all_rows(100)).scores;
    const std::vector<double> parameters(network.parameters().begin(), network.parameters().end());
    for (const Row row : {0, 41, 95, 99}) {
      const Matrix alone = network.predict(features, Rows{row}).scores;
      const auto expected = scores_of(network, parameters, x.view().row(row));
      const double reach = 1 + std::max(std::ranges::max(expected), -std::ranges::min(expected));
      for (size_t c = 0; c < expected.size(); ++c) {
        ASSERT_EQ(alone(0, c), batch(row, c));
        ASSERT_NEAR(alone(0, c), expected[c], 2e-5 * reach);
      }
    }
  }
}

// Between two dense layers, and wide enough for the work to be shared among threads.
Network around(const Layer& layer, Random& random) {
  return with_random_weights(
      {{Dense{6, layer.inputs(), true, Activation::tanh}}, layer, {Dense{layer.outputs(), 3}}},
      Loss::cross_entropy, random);
}

TEST_F(Layers, NestedOnesPredictAsPlainLoopsDo) {
  for (const auto& [name, layer] : nested_layers(17)) {
    SCOPED_TRACE(name);
    const Network network = around(layer, random);
    const Matrix x = random_matrix(100, 6, random);
    const Matrix batch = network.predict(x, all_rows(100)).scores;
    const std::vector<double> parameters(network.parameters().begin(), network.parameters().end());
    for (const Row row : {0, 41, 99}) {
      const Matrix alone = network.predict(x, Rows{row}).scores;
      const auto expected = scores_of(network, parameters, x.view().row(row));
      for (size_t c = 0; c < 3; ++c) {
        ASSERT_EQ(alone(0, c), batch(row, c));
        ASSERT_NEAR(alone(0, c), expected[c], 1e-4 * (1 + std::abs(expected[c])));
      }
    }
  }
}

TEST_F(Layers, NestedOnesLearnTheSameBitsOnAnyThreads) {
  const Examples examples = random_examples(300, 6, 3, random);
  const NetworkOptions options = with_defaults({.batch = BatchSize{150}, .epochs = 2}, 300);
  for (const auto& [name, layer] : nested_layers(48)) {
    SCOPED_TRACE(name);
    const Network start = around(layer, random);
    const auto train_on = [&](size_t threads, bool recording) {
      Buffer parameters;
      with_threads(threads, [&] {
        EXPECT_EQ(start.useful_threads(150) > 1, thread_count() > 1);
        Trainer trainer(start, examples, all_rows(300), options, 0);
        while (!trainer.stopped()) {
          Recorder recorder;
          trainer.step(recording ? &recorder : nullptr);
        }
        parameters = trainer.network().parameters();
      });
      return parameters;
    };
    const Buffer alone = train_on(1, false);
    EXPECT_TRUE(alone == train_on(2, false));
    EXPECT_TRUE(alone == train_on(3, true));
    // Training reaches every block, including the running statistics inside an expert.
    Layer::for_layers(start.layers()[1], [&](const Layer& inner) {
      Layer::for_own_blocks(inner, [&](const Dense& block, Role role) {
        if (role == Role::untrained && !inner.norm) return;
        EXPECT_FALSE(std::ranges::equal(block.weights(alone.data()).storage(),
                                        block.weights(start.parameters().data()).storage()));
      });
    });
  }
}

TEST_F(Layers, NestedOnesGetTheSameGradientsOnSeveralRanks) {
  const Examples all = random_examples(11, 6, 3, random);
  const auto gradients_of = [](const Network& network, const Examples& examples) {
    Backprop backprop(network, examples, 11);
    backprop.run(all_rows(11), 1, [](const Slice&) {});
    return backprop.gradients();
  };
  for (const auto& [name, layer] : nested_layers(3)) {
    SCOPED_TRACE(name);
    const Network network = around(layer, random);
    const Buffer alone = gradients_of(network, all);
    on_ranks(3, [&](const Communicator& communicator) {
      Matrix x(4, 6);
      for (Row row = 0; row < 11; ++row) {
        if (!communicator.shard().holds(row)) continue;
        std::copy_n(std::get<Matrix>(all.features).view().row(row), 6,
                    x.view().row(communicator.shard().local_row(row)));
      }
      Examples own = all;
      own.features = x;
      own.communicator = &communicator;
      EXPECT_THAT(gradients_of(network, own), testing::Pointwise(testing::FloatNear(1e-4), alone));
    });
  }
}

TEST_F(Layers, EachNestedLayerHasItsOwnDropoutMask) {
  const Layer drops{.core = Dense{6, 6}, .dropout = 0.5};
  const Layer experts{Mixture{Dense{6, 2}, {{drops}, {drops}}, 2}};
  const Network network = with_random_weights(
      {drops, residual_of({drops, drops}), experts, {Dense{6, 1}}}, Loss::squared, random);
  const Examples examples = random_examples(20, 6, 0, random);
  Trainer trainer(network, examples, all_rows(20), with_defaults({.epochs = 1}, 20), 0);
  Recorder recorder;
  trainer.step(&recorder);
  std::set<std::vector<float>> masks;
  for (const std::string layer : {"1", "2r1", "2r2", "3e1_1", "3e2_1"}) {
    const auto mask = recorder["derivative" + layer + "d"].storage();
    masks.emplace(mask.begin(), mask.end());
  }
  EXPECT_EQ(masks.size(), 5);
}

TEST_F(Layers, LearnWithEveryOptimizer) {
  Examples examples = random_examples(96, 6, 2, random);
  const Matrix& x = std::get<Matrix>(examples.features);
  for (size_t r = 0; r < 96; ++r) examples.targets[r] = x(r, 0) > 0 ? 1 : 0;
  for (const auto& [name, values] : layer_kinds()) {
    for (const Optimizer optimizer : all_values<Optimizer>()) {
      NetworkOptions options = std::get<NetworkOptions>(parse_options(values).family);
      options.optimizer = optimizer;
      options.epochs = 30;
      if (optimizer == Optimizer::sgd) options.rate = 0.2;
      if (optimizer == Optimizer::adagrad || optimizer == Optimizer::momentum) options.rate = 0.05;
      if (optimizer == Optimizer::adam || optimizer == Optimizer::rmsprop) options.rate = 0.01;
      EXPECT_LT(loss_of(trained(examples, options)->result(), examples), std::log(2) / 2)
          << name << ", " << name_of(optimizer);
    }
  }
}

TEST_F(Layers, UnderBatchNormALeftoverRowJoinsTheBatchBefore) {
  const auto batches = [&](size_t rows, bool batch_norm) {
    const Examples examples = random_examples(rows, 2, 2, random);
    const auto trainer = trainer_for(
        examples, {.hidden = {3}, .batch = BatchSize{16}, .epochs = 1, .batch_norm = batch_norm});
    std::vector<size_t> sizes;
    while (!trainer->stopped()) {
      trainer->step();
      sizes.push_back(trainer->last_batch().size());
    }
    EXPECT_EQ(sizes.size(), trainer->steps_per_epoch());
    return sizes;
  };
  EXPECT_THAT(batches(17, true), testing::ElementsAre(17));
  EXPECT_THAT(batches(33, true), testing::ElementsAre(16, 17));
  EXPECT_THAT(batches(18, true), testing::ElementsAre(16, 2));
  EXPECT_THAT(batches(17, false), testing::ElementsAre(16, 1));
}

TEST_F(Layers, RunningStatisticsTakeATenthOfTheMeanAndOfTheUnbiasedVariance) {
  Matrix x(2, 1);
  x(0, 0) = 1;
  x(1, 0) = 3;
  const Examples examples{x, Task::regression, 0, {0, 0}};
  Network network({normalised(1, 1, Activation::identity)}, Loss::squared);
  const Dense running = network.layers()[0].norm->running;
  network.parameters()[0] = 1;
  running.weights(network.parameters().data())(1, 0) = 1;
  Trainer trainer(network, examples, {0, 1}, with_defaults({.epochs = 1, .l1 = 1, .l2 = 1}, 2), 0);
  trainer.step();
  const ConstView statistics = running.weights(trainer.network().parameters().data());
  EXPECT_FLOAT_EQ(statistics(0, 0), 0.2F);
  EXPECT_FLOAT_EQ(statistics(1, 0), 1.1F);
}

TEST_F(Layers, DropoutLeavesPredictionAlone) {
  const Examples examples = random_examples(40, 3, 0, random);
  const Network network =
      trained(examples, {.hidden = {20}, .epochs = 2, .dropout = 0.5})->result();
  std::vector<Layer> layers = network.layers();
  layers[0].dropout = 0;
  Network plain(layers, network.loss());
  plain.parameters() = network.parameters();
  const auto values = [&](const Network& by) {
    return by.predict(examples.features, all_rows(40)).values;
  };
  EXPECT_EQ(values(network), values(network));
  EXPECT_EQ(values(network), values(plain));
}

TEST_F(Layers, DropoutDrawsANewMaskForEachStepLayerRowAndNeuron) {
  const Examples examples = random_examples(1024, 2, 0, random);
  const auto trainer = trainer_for(
      examples, {.hidden = {20, 20}, .batch = BatchSize{}, .epochs = 2, .dropout = 0.25});
  std::array<Recorder, 2> steps;
  for (Recorder& recorder : steps) trainer->step(&recorder);
  const ConstView masks = steps[0]["derivative1d"];
  const auto dropped_in_both = [&](ConstView other, size_t down, size_t across) {
    double share = 0;
    for (size_t r = 0; r < 512; ++r) {
      for (size_t c = 0; c < 16; ++c)
        share += masks(r, c) == 0 && other(r + down, c + across) == 0 ? 1.0 / 512 / 16 : 0;
    }
    return share;
  };
  EXPECT_NEAR(dropped_in_both(masks, 0, 0), 0.25, 0.02);
  for (const double share :
       {dropped_in_both(steps[1]["derivative1d"], 0, 0),
        dropped_in_both(steps[0]["derivative2d"], 0, 0), dropped_in_both(masks, 1, 0),
        dropped_in_both(masks, 512, 0), dropped_in_both(masks, 0, 1)})
    EXPECT_NEAR(share, 0.25 * 0.25, 0.01);
}

TEST_F(Layers, BalancingLeavesNoExpertIdle) {
  const Examples examples = random_examples(320, 4, 3, random);
  const auto least_load = [&](double balance, uint64_t seed) {
    const NetworkOptions options{
        .hidden = {8}, .rate = 0.01, .epochs = 15, .experts = 16, .balance = balance};
    Recorder recorder;
    trained(examples, options, seed)->result().predict(examples.features, all_rows(320), &recorder);
    const ConstView mask = recorder["top_k_mask1"];
    std::array<float, 16> loads{};
    for (size_t r = 0; r < mask.rows; ++r) {
      for (size_t e = 0; e < mask.cols; ++e) loads[e] += mask(r, e);
    }
    return std::ranges::min(loads);
  };
  // An even share is 40 rows.
  for (uint64_t seed = 0; seed < 3; ++seed) {
    EXPECT_GE(least_load(NetworkOptions{}.balance, seed), 15) << seed;
    EXPECT_LT(least_load(0, seed), 5) << seed;
  }
}

}  // namespace
}  // namespace workings
