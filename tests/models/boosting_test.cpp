#include "models/trees/boosting.h"

#include <gmock/gmock.h>

#include "base/parallel.h"
#include "models/trees/quick_scorer.h"
#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

// Feature 0 has 200 categories, and the others are numbers. A tenth of the cells are missing. The
// target follows the first three features, or with `is_category_noise` only the two numbers.
Examples mixed_examples(size_t rows, size_t width, size_t classes, bool is_category_noise = false) {
  Random random = test_random(rows);
  RawFeatures raw{std::vector<size_t>(width)};
  raw.levels[0] = 200;
  Examples examples{.task = classes > 0 ? Task::classification : Task::regression,
                    .classes = classes};
  for (size_t r = 0; r < rows; ++r) {
    std::vector<double> x(width);
    for (double& value : x) value = static_cast<float>(random.normal());
    x[0] = static_cast<double>(random.below(200));
    const double y =
        (is_category_noise ? 0 : 2 * std::sin(x[0])) + x[1] - std::abs(x[2]) + random.normal();
    examples.targets.push_back(
        classes > 0 ? std::clamp(std::floor(y + 2), 0.0, static_cast<double>(classes - 1)) : y);
    for (const double value : x) raw.values.push_back(random.below(10) == 0 ? NAN : value);
  }
  examples.features = std::move(raw);
  return examples;
}

TreeEnsemble boosted(const Examples& examples, size_t rounds, size_t leaves = 31) {
  return TreeEnsemble(
      fit_boosting(
          {examples, all_rows(examples.targets.size()), {.leaves = leaves, .min_leaf = 5}, rounds})
          .parts);
}

size_t splits_on(const TreeEnsemble& model, size_t feature) {
  size_t count = 0;
  for (const Tree& tree : model.parts().trees) {
    for (uint32_t node = 0; node < tree.size(); ++node)
      count += !tree.is_leaf(node) && tree.rule(node).feature == feature ? 1 : 0;
  }
  return count;
}

LeafwiseSettings randomized(bool random_thresholds) {
  return {.leaves = 12,
          .min_leaf = 5,
          .subsample = 0.6,
          .regularization = {0.5, 3, random_thresholds, 2}};
}

TEST(Boosting, RandomChoicesFollowTheSeedAndNotTheThreads) {
  const Examples examples = mixed_examples(9000, 20, 2);
  const Rows rows = all_rows(9000);
  for (const bool random_thresholds : {false, true}) {
    const auto hash = [&](uint64_t seed) {
      const BoostingTraining training{examples, rows,  randomized(random_thresholds),
                                      3,        false, seed};
      return TreeEnsemble(fit_boosting(training).parts).weights_hash();
    };
    std::string alone;
    with_threads(1, [&] { alone = hash(1); });
    EXPECT_EQ(hash(1), alone);
    EXPECT_NE(hash(2), alone);
  }
}

TEST(Boosting, RowsOutsideATreesSampleStillTakeItsStep) {
  const Examples examples = mixed_examples(3000, 6, 0);
  const Rows rows = all_rows(3000);
  BoostingTraining training{examples, rows, randomized(false), 20, true};
  training.keeps_losses = true;
  BoostingFit fit = fit_boosting(training);
  EXPECT_NEAR(fit.parts.trees[0].rows(0), 0.6 * 2700, 100);
  const Predictions found = TreeEnsemble(fit.parts).predict(examples.features, fit.rows.train);
  double loss = 0;
  for (size_t r = 0; r < found.values.size(); ++r)
    loss += std::pow(found.values[r] - examples.targets[fit.rows.train[r]], 2) / 2 / 2700;
  EXPECT_NEAR(fit.training_losses.back(), loss, 1e-9);
  EXPECT_LT(loss, fit.training_losses[0] / 2);
}

TEST(Boosting, NoisySplitsKeepAMonotonicConstraint) {
  Examples examples = mixed_examples(2000, 4, 0);
  const Rows rows = all_rows(2000);
  for (const bool random_thresholds : {false, true}) {
    LeafwiseSettings settings = randomized(random_thresholds);
    settings.monotonic = {0, 0, 1, 0};  // although the target rises and then falls with it
    const TreeEnsemble model(fit_boosting({examples, rows, settings, 30}).parts);
    EXPECT_GT(splits_on(model, 2), 0);
    RawFeatures line{{200, 0, 0, 0}};
    for (int step = 0; step < 60; ++step)
      line.values.insert(line.values.end(), {7, 0.5, step / 10.0 - 3, 0});
    EXPECT_TRUE(std::ranges::is_sorted(model.predict(line, all_rows(60)).values));
  }
}

// The threads divide the rows of the first table, the features of the second and the classes of the
// third.
TEST(Boosting, LargeTablesGiveTheSameBitsOnAnyThreads) {
  for (const Examples& examples :
       {mixed_examples(20'000, 11, 2), mixed_examples(4500, 140, 0), mixed_examples(5000, 9, 4)}) {
    std::string alone;
    with_threads(1, [&] { alone = boosted(examples, 3).weights_hash(); });
    EXPECT_EQ(boosted(examples, 3).weights_hash(), alone);
  }
}

TEST(Boosting, TheLossesThatItWatchesAreThoseOfItsModel) {
  for (const size_t classes : {0, 2, 3}) {
    const Examples examples = mixed_examples(6001, 5, classes);
    const Rows rows = all_rows(6001);
    const BoostingFit fit = fit_boosting({.examples = examples,
                                          .rows = rows,
                                          .rounds = 4,
                                          .early_stopping = true,
                                          .keeps_losses = true});
    const auto loss_on = [&](const Rows& own) {
      const Predictions predicted = TreeEnsemble(fit.parts).predict(examples.features, own);
      double sum = 0;
      for (size_t r = 0; r < own.size(); ++r) {
        const double target = examples.targets[own[r]];
        sum += classes == 0 ? std::pow(predicted.values[r] - target, 2) / 2
                            : -std::log(predicted.probabilities(r, static_cast<size_t>(target)));
      }
      return sum / static_cast<double>(own.size());
    };
    EXPECT_NEAR(fit.training_losses.back(), loss_on(fit.rows.train), 1e-6);
    EXPECT_NEAR(fit.validation_losses.back(), loss_on(fit.rows.held_out), 1e-6);
  }
}

TEST(Boosting, ManyCategoriesWinOnlyIfTheyMatter) {
  EXPECT_LE(splits_on(boosted(mixed_examples(3000, 3, 0, true), 20, 8), 0), 14);  // of 140
  EXPECT_GE(splits_on(boosted(mixed_examples(3000, 3, 0), 20, 8), 0), 20);
}

TEST(Boosting, NoiseInSomeRowsDoesNotHideACategoryInTheOthers) {
  Random random = test_random(2);
  RawFeatures raw{{100, 0}};
  Examples examples{.task = Task::regression};
  Rows quiet;
  for (Row r = 0; r < 4000; ++r) {
    const auto level = static_cast<double>(random.below(100));
    raw.values.insert(raw.values.end(), {level, static_cast<double>(r % 2)});
    examples.targets.push_back(r % 2 == 0 ? std::sin(level) : 20 + 30 * random.normal());
    if (r % 2 == 0) quiet.push_back(r);
  }
  examples.features = std::move(raw);
  const Predictions predicted = boosted(examples, 100).predict(examples.features, quiet);
  for (size_t r = 0; r < quiet.size(); ++r)
    ASSERT_NEAR(predicted.values[r], examples.targets[quiet[r]], 0.2);
}

TEST(Boosting, BinsFromASampleAreQuantilesAndKeepARareFlag) {
  constexpr size_t rows = 600'000;
  Random random = test_random(1);
  std::vector<float> values;
  for (size_t r = 0; r < rows; ++r)
    values.insert(values.end(),
                  {static_cast<float>(random.uniform()), static_cast<float>(r % 3), 0});
  values[3 * 77 + 2] = 1;
  values[3 * 79 + 2] = -1;
  const Bins bins(BorrowedFeatures{values.data(), rows, 3}, {all_rows(rows)});
  ASSERT_EQ(bins.columns[0].count, 255);
  for (size_t b = 0; b < 254; ++b)
    EXPECT_NEAR(bins.columns[0].thresholds[b], static_cast<double>(b + 1) / 255, 0.005);
  EXPECT_THAT(bins.columns[1].thresholds, testing::ElementsAre(0.5, 1.5));
  EXPECT_THAT(bins.columns[2].thresholds, testing::ElementsAre(-0.5, 0.5));
}

// A leaf that its bounds keep far from its best step has a negative score.
TEST(Boosting, MonotonicTreesHaveNoEmptyLeafAndNeverTurnBack) {
  const Examples examples = mixed_examples(700, 3, 2);
  const TreeEnsemble model(fit_boosting({examples, all_rows(700), {.monotonic = {0, 0, 1}}}).parts);
  for (const Tree& tree : model.parts().trees) {
    for (uint32_t node = 0; node < tree.size(); ++node) ASSERT_GE(tree.rows(node), 20);
  }
  for (size_t r = 0; r < 30; ++r) {
    std::array<double, 3> row{static_cast<double>(r), static_cast<double>(r) / 10 - 1.5, -4};
    for (double before = -HUGE_VAL, score = 0; row[2] < 4; row[2] += 0.05, before = score) {
      model.score(row.data(), {&score, 1});
      ASSERT_GE(score, before - 1e-12);
    }
  }
}

TEST(Boosting, SharedBinsChangeNothing) {
  const Examples examples = mixed_examples(900, 4, 2);
  FitCache cache;
  for (const size_t count : {900, 900, 500}) {
    const Rows rows = all_rows(count);
    BoostingTraining training{.examples = examples, .rows = rows, .rounds = 3};
    const std::string alone = TreeEnsemble(fit_boosting(training).parts).weights_hash();
    training.cache = &cache;
    EXPECT_EQ(TreeEnsemble(fit_boosting(training).parts).weights_hash(), alone);
    EXPECT_EQ(cache.slot<Bins>().value().rows.train, rows);
  }
}

using TreePrediction = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, TreePrediction, TreePrediction::targets(), TreePrediction::name);

TEST_P(TreePrediction, OneRowOrManyGetTheBitsOfAPlainDescent) {
  const Examples examples = mixed_examples(1500, 4, 0);
  const auto& raw = std::get<RawFeatures>(examples.features);
  for (const size_t leaves : {2, 64, 65}) {
    const TreeEnsemble model = boosted(examples, leaves == 2 ? 150 : 6, leaves);
    ASSERT_EQ(model.parts().trees[0].leaves(), leaves);
    EXPECT_EQ(QuickScorer::suits(model.parts().trees), leaves <= 64);
    const Predictions predicted = model.predict(examples.features, all_rows(1500));
    for (size_t r = 0; r < raw.rows(); ++r) {
      double sum = model.parts().base_scores[0];
      for (const Tree& tree : model.parts().trees) {
        uint32_t node = 0;
        while (!tree.is_leaf(node)) node = tree.next(node, raw.row(r));
        sum += tree.values(node)[0].value;
      }
      ASSERT_EQ(predicted.values[r], sum) << leaves << ' ' << r;
      ASSERT_EQ(model.predict(examples.features, Rows{static_cast<Row>(r)}).values[0], sum);
    }
  }
}

}  // namespace
}  // namespace workings
