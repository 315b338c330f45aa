#include <gmock/gmock.h>

#include "models/blend/greedy_selection.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;
using testing::DoubleNear;
using testing::ElementsAre;

// Each candidate's answer is the truth plus independent noise of its own size.
BlendProblem noisy_answers(const std::vector<double>& deviations) {
  constexpr size_t rows = 5000;
  Random random = test_random(1);
  BlendProblem problem{{Metric::rmse}};
  problem.row_weights.assign(rows, 1);
  for (size_t r = 0; r < rows; ++r) problem.truth.push_back(random.normal());
  for (const double deviation : deviations) {
    std::vector<double>& own = problem.answers.emplace_back(problem.truth);
    for (double& answer : own) answer += deviation * random.normal();
  }
  return problem;
}

TEST(GreedySelection, ComesCloseToTheInverseVarianceWeights) {
  EXPECT_THAT(select_blend(noisy_answers({1, 1, 2, 30}), {{1, 1, 1, 1}}),
              ElementsAre(DoubleNear(4.0 / 9, 0.05), DoubleNear(4.0 / 9, 0.05),
                          DoubleNear(1.0 / 9, 0.05), 0));
}

TEST(GreedySelection, TheLimitOnTheSizePrunesOnlyWhatAddsLittle) {
  const BlendProblem problem = noisy_answers({1, 1, 4});
  EXPECT_GT(select_blend(problem, {{5, 5, 5}, 15})[2], 0);
  EXPECT_THAT(select_blend(problem, {{5, 5, 5}, 1}),
              ElementsAre(DoubleNear(0.5, 0.05), DoubleNear(0.5, 0.05), 0));
  EXPECT_EQ(select_blend(problem, {{HUGE_VAL, 5, 5}})[0], 0);
}

TEST(GreedySelection, EachMetricPrefersItsOwnBest) {
  // The first orders the rows perfectly, but is timid. The second is bold, and wrong about one.
  BlendProblem problem{{Metric::auc, 2}, {0, 0, 0, 1, 1, 1}, {1, 1, 1, 1, 1, 1}};
  problem.answers = {{0.4999, 0.4999, 0.4999, 0.5, 0.5, 0.5}, {0.01, 0.01, 0.6, 0.5, 0.99, 0.99}};
  EXPECT_THAT(select_blend(problem, {{1, 1}}), ElementsAre(1, 0));
  problem.scoring.metric = Metric::log_loss;
  problem.answers = {{0.5001, 0.5001, 0.5001, 0.5, 0.5, 0.5}, {0.99, 0.99, 0.4, 0.5, 0.99, 0.99}};
  EXPECT_THAT(select_blend(problem, {{1, 1}}), ElementsAre(0, 1));
}

}  // namespace
}  // namespace workings
