#include "kernels/loss.h"

#include <algorithm>
#include <cmath>

#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

struct RowLoss {
  float loss = 0;
  Matrix predictions;
  Matrix gradients;
};

RowLoss loss_of(Loss loss, const Matrix& scores, size_t label, float share) {
  Matrix y(1, scores.cols());
  y(0, label) = 1;
  RowLoss result{0, y, y};
  kernels::loss_and_gradient(loss, {scores.view(), y.view(), &share, result.predictions.view(),
                                    result.gradients.view(), &result.loss});
  return result;
}

using Losses = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, Losses, Losses::targets(), Losses::name);

TEST_P(Losses, AgreeWithPlainLoopsWhateverThePaddingHolds) {
  Random random = test_random(2);
  for (const size_t classes : {2, 3, 5, 15, 16, 17, 26, 67}) {
    Matrix scores = random_matrix(1, classes, random, 6);
    std::ranges::fill(scores.view().storage().subspan(classes), 99);
    const size_t label = random.below(classes);
    const auto expected = softmax_of({scores.view().data, scores.view().data + classes});
    const RowLoss entropy = loss_of(Loss::cross_entropy, scores, label, 0.5);
    const RowLoss squared = loss_of(Loss::squared, scores, label, 0.5);
    Matrix probabilities(1, classes);
    kernels::softmax(scores.view(), probabilities.view());

    double squares = 0;
    for (size_t c = 0; c < classes; ++c) {
      const double y = c == label ? 1 : 0;
      EXPECT_NEAR(probabilities(0, c), expected[c], 1e-6);
      EXPECT_EQ(entropy.predictions(0, c), probabilities(0, c));
      EXPECT_NEAR(entropy.gradients(0, c), (expected[c] - y) / 2, 1e-6);
      EXPECT_NEAR(squared.gradients(0, c), (scores(0, c) - y) / 2, 1e-6);
      squares += std::pow(scores(0, c) - y, 2);
    }
    EXPECT_NEAR(entropy.loss, -std::log(expected[label]), 1e-5);
    EXPECT_NEAR(squared.loss, squares / 2, 1e-6 * squares);
  }
}

TEST_P(Losses, HugeLogitsGiveAnExactLossAndGradient) {
  Matrix scores(1, 2);
  scores(0, 0) = 1000;
  scores(0, 1) = -1000;
  const RowLoss result = loss_of(Loss::cross_entropy, scores, 1, 1);
  EXPECT_EQ(result.loss, 2000);
  EXPECT_EQ(result.gradients(0, 0), 1);
  EXPECT_EQ(result.gradients(0, 1), -1);
}

}  // namespace
}  // namespace workings
