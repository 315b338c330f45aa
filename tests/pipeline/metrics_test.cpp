#include "pipeline/metrics.h"

#include <gmock/gmock.h>

#include <cmath>

namespace workings {
namespace {

using testing::ElementsAre;
using testing::Pair;

template <class Figures>
Figures figures_of(const Target& target, const std::vector<double>& truth,
                   const Predictions& predictions) {
  return std::get<Figures>(measure(target, truth, all_rows(truth.size()), predictions).figures);
}

TEST(Metrics, ClassesMatchHandWorkedValues) {
  Predictions predictions{.probabilities = Matrix(4, 2), .values = {0, 0, 1, 1}};
  const float first_class[] = {0.75, 0.5, 0.25, 0.125};
  for (size_t r = 0; r < 4; ++r) {
    predictions.probabilities(r, 0) = first_class[r];
    predictions.probabilities(r, 1) = 1 - first_class[r];
  }
  const auto metrics =
      figures_of<ClassMetrics>({.classes = {"a", "b"}, .baseline = 1}, {0, 0, 0, 1}, predictions);
  EXPECT_EQ(metrics.accuracy, 0.75);
  EXPECT_DOUBLE_EQ(metrics.balanced_accuracy, (2.0 / 3 + 1) / 2);
  EXPECT_NEAR(metrics.log_loss.value(), -std::log(0.75 * 0.5 * 0.25 * 0.875) / 4, 1e-12);
  EXPECT_EQ(metrics.baseline_accuracy, 0.25);
  EXPECT_THAT(metrics.confusion,
              ElementsAre(Pair(Pair(0, 0), 2), Pair(Pair(0, 1), 1), Pair(Pair(1, 1), 1)));
}

TEST(Metrics, AnUnknownLabelCountsAsWrong) {
  const auto metrics =
      figures_of<ClassMetrics>({.classes = {"a", "b"}}, {0, unknown_class}, {.values = {0, 0}});
  EXPECT_EQ(metrics.accuracy, 0.5);
  EXPECT_EQ(metrics.log_loss, std::nullopt);
}

TEST(Metrics, RegressionMatchesHandWorkedValues) {
  // The residuals are 0.5, −0.5, 0 and −1; the truth's squares about its mean add up to 29.1875.
  const auto metrics = figures_of<RegressionMetrics>({.task = Task::regression, .baseline = 2},
                                                     {3, -0.5, 2, 7}, {.values = {2.5, 0, 2, 8}});
  EXPECT_DOUBLE_EQ(metrics.r2, 1 - 1.5 / 29.1875);
  EXPECT_DOUBLE_EQ(metrics.rmse, std::sqrt(1.5 / 4));
  EXPECT_DOUBLE_EQ(metrics.mae, 0.5);
  EXPECT_DOUBLE_EQ(metrics.baseline_rmse.value(), std::sqrt((1 + 6.25 + 0 + 25) / 4));
  EXPECT_EQ(metrics.residuals.front(), -1);
  EXPECT_EQ(metrics.residuals.back(), 0.5);
}

TEST(Metrics, AConstantTruthGivesAFiniteR2) {
  const Target target{.task = Task::regression};
  EXPECT_EQ(figures_of<RegressionMetrics>(target, {5, 5}, {.values = {5, 5}}).r2, 1);
  EXPECT_EQ(figures_of<RegressionMetrics>(target, {5, 5}, {.values = {5, 6}}).r2, 0);
}

}  // namespace
}  // namespace workings
