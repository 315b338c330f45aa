#include "models/network/trainer.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "base/parallel.h"
#include "models/network/init.h"
#include "support/errors.h"
#include "support/networks.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

class Training : public testing::Test {
 protected:
  Random random = test_random(8);
};

TEST_F(Training, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Examples examples = random_examples(700, 37, 4, random);
  for (const NetworkOptions& options : std::vector<NetworkOptions>{
           {.hidden = {130, 67}, .batch = BatchSize{75}, .epochs = 3, .early_stopping = true},
           {.hidden = {130}, .optimizer = Optimizer::momentum, .batch = BatchSize{}, .epochs = 3},
           {.hidden = {130}, .optimizer = Optimizer::lbfgs, .epochs = 3}}) {
    std::vector<Buffer> results;
    for (const size_t threads : {1, 2, 3}) {
      with_threads(threads,
                   [&] { results.push_back(trained(examples, options)->result().parameters()); });
    }
    EXPECT_EQ(results[0], results[1]);
    EXPECT_EQ(results[0], results[2]);
    EXPECT_NE(results[0], trained(examples, options, 1)->result().parameters());
  }
}

TEST_F(Training, TheAveragedWeightsAreThoseOfThePolynomialDecay) {
  const Examples examples = random_examples(320, 5, 3, random);
  const NetworkOptions options = with_defaults(
      {.hidden = {7}, .batch = BatchSize{10}, .epochs = 2, .averages_weights = true}, 320);
  Trainer trainer(make_network(examples, options, 0), examples, all_rows(320), options, 0);
  // Unrolled, the nth update has a weight in proportion to n(n + 1)(n + 2)(n + 3).
  std::vector<double> sums(trainer.network().parameters().size());
  double total = 0;
  for (double n = 1; !trainer.stopped(); ++n) {
    for (int step = 0; step < 4; ++step) trainer.step();
    const double weight = n * (n + 1) * (n + 2) * (n + 3);
    total += weight;
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += weight * trainer.network().parameters()[i];
  }
  const Network result = trainer.result();
  for (size_t i = 0; i < sums.size(); ++i)
    ASSERT_NEAR(result.parameters()[i], sums[i] / total, 1e-6);
  EXPECT_NE(result.parameters(), trainer.network().parameters());
}

TEST_F(Training, TwoFitsAtOnceAreEachAsIfAlone) {
  const Examples examples = random_examples(300, 20, 3, random);
  const auto fit = [&](uint64_t seed) {
    return trained(examples, {.epochs = 3}, seed)->result().parameters();
  };
  auto other = std::async(std::launch::async, fit, 1);
  const Buffer mine = fit(2);
  EXPECT_EQ(other.get(), fit(1));
  EXPECT_EQ(mine, fit(2));
}

TEST_F(Training, WorksInAForkedChild) {
  const Examples examples = random_examples(300, 20, 3, random);
  const auto fit = [&] { return trained(examples, {.epochs = 2})->result().parameters(); };
  const Buffer before = fit();
  EXPECT_EXIT(std::_Exit(fit() == before ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST_F(Training, EveryOptimizerLearnsBothTasks) {
  for (const size_t classes : {0, 3}) {
    const Examples examples = random_examples(200, 2, classes, random);
    for (const Optimizer optimizer : all_values<Optimizer>()) {
      NetworkOptions options{.hidden = {16}, .optimizer = optimizer, .epochs = 100};
      if (optimizer != Optimizer::lbfgs) options.rate = optimizer == Optimizer::sgd ? 0.2 : 0.03;
      EXPECT_LT(loss_of(trained(examples, options)->result(), examples),
                loss_of(make_network(examples, options, 0), examples) / 3)
          << name_of(optimizer);
    }
  }
}

TEST_F(Training, FixedEpochsUseEveryRowOnceAnEpoch) {
  const Examples examples = random_examples(70, 2, 2, random);
  const NetworkOptions options = with_defaults({.hidden = {}, .epochs = 2}, 70);
  Trainer trainer(make_network(examples, options, 0), examples, all_rows(70), options, 0);
  std::array<Rows, 2> seen;
  while (!trainer.stopped()) {
    Rows& epoch = seen.at(trainer.epochs());
    trainer.step();
    epoch.insert(epoch.end(), trainer.last_batch().begin(), trainer.last_batch().end());
  }
  EXPECT_EQ(trainer.steps(), 6);
  EXPECT_NE(seen[0], seen[1]);
  for (const Rows& epoch : seen) EXPECT_TRUE(std::ranges::is_permutation(epoch, all_rows(70)));
}

TEST_F(Training, EarlyStoppingKeepsTheBestWeights) {
  Examples dropout_seed = random_examples(100, 10, 2, random);
  random.shuffle(std::span(dropout_seed.targets));
  const NetworkOptions options = with_defaults({.hidden = {32}, .rate = 0.01}, 100);
  Trainer trainer(make_network(dropout_seed, options, 0), dropout_seed, all_rows(100), options, 0);
  std::map<double, Buffer> by_loss;
  while (!trainer.stopped()) {
    trainer.step();
    if (trainer.steps() % trainer.steps_per_epoch() != 0) continue;
    by_loss[trainer.progress().validation_loss.value()] = trainer.network().parameters();
  }
  EXPECT_EQ(trainer.stopped(), Stopped::early_stopping);
  EXPECT_EQ(trainer.rows().held_out.size(), 10);
  EXPECT_LT(trainer.result_step(), trainer.steps());
  EXPECT_EQ(trainer.result().parameters(), by_loss.begin()->second);
}

TEST_F(Training, L1SetsUselessWeightsToZeroAndSparesTheBias) {
  Examples examples = random_examples(400, 6, 0, random);
  const Matrix& x = std::get<Matrix>(examples.features);
  for (size_t r = 0; r < 400; ++r) examples.targets[r] = 2 * x(r, 0) + 0.01;
  const Network lasso = trained(examples, {.hidden = {},
                                           .optimizer = Optimizer::sgd,
                                           .rate = 0.5,
                                           .batch = BatchSize{},
                                           .epochs = 200,
                                           .l1 = 0.05})
                            ->result();
  const Dense& layer = *lasso.layers()[0].as<Dense>();
  // A feature's variance is 1/3, so the penalty takes 3 × 0.05 from its weight.
  EXPECT_NEAR(layer.weights(lasso.parameters().data())(0, 0), 1.85, 0.02);
  for (size_t i = 1; i < 6; ++i) EXPECT_EQ(layer.weights(lasso.parameters().data())(i, 0), 0);
  EXPECT_NE(*layer.bias(lasso.parameters().data()), 0);
}

TEST_F(Training, LbfgsFindsTheRidgeSolution) {
  Matrix x(2, 1);
  x(0, 0) = -1;
  x(1, 0) = 1;
  const Examples line{x, Task::regression, 0, {2, 8}};
  const Network ridge =
      trained(line, {.hidden = {}, .optimizer = Optimizer::lbfgs, .epochs = 50, .l2 = 0.5})
          ->result();
  EXPECT_NEAR(ridge.parameters()[0], 3 / 1.5, 1e-3);
  EXPECT_NEAR(*ridge.layers()[0].as<Dense>()->bias(ridge.parameters().data()), 5, 1e-3);
}

TEST_F(Training, StopsAtTheFirstLossThatIsNotFinite) {
  Examples examples = random_examples(64, 2, 0, random);
  for (size_t r = 0; r < 64; ++r) std::get<Matrix>(examples.features)(r, 0) += 1000;
  EXPECT_THAT(error_of([&] {
                trained(examples,
                        {.hidden = {}, .optimizer = Optimizer::sgd, .rate = 1, .epochs = 99});
              }),
              testing::ContainsRegex("diverged in epoch [1-3]:.*lower --lr"));
}

TEST_F(Training, FlushesTinyWeightsAndRestoresTheCallersMode) {
  Matrix x(1, 1);
  const Examples zero{x, Task::regression, 0, {0}};
  Network network({{Dense{1, 1}}}, Loss::squared);
  network.parameters()[0] = 1e-40F;
  Trainer trainer(network, zero, {0}, with_defaults({.epochs = 1}, 1), 0);
  trainer.step();
  EXPECT_EQ(trainer.network().parameters()[0], 0);
  const volatile float tiny = 1e-40F;
  EXPECT_GT(tiny * 2, 0);
}

TEST(Lbfgs, CrossesRosenbrocksValley) {
  const auto valley = [](const Lbfgs::Vector& p, Lbfgs::Vector& gradient) {
    const double wall = p[1] - p[0] * p[0];
    gradient = {-400 * p[0] * wall - 2 * (1 - p[0]), 200 * wall};
    return 100 * wall * wall + std::pow(1 - p[0], 2);
  };
  Lbfgs lbfgs({-1.2, 1}, valley);
  for (int i = 0; i < 60; ++i) lbfgs.step(valley);
  EXPECT_THAT(lbfgs.point(), testing::Each(testing::DoubleNear(1, 1e-6)));
}

}  // namespace
}  // namespace workings
