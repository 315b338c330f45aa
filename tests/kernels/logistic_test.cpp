#include "kernels/logistic.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

using Logistic = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, Logistic, Logistic::targets(), Logistic::name);

TEST_P(Logistic, LossAndGradientMatchAPlainLoop) {
  Random random = test_random(1);
  constexpr size_t width = 5;
  const Matrix x = random_matrix(150, width, random);
  const kernels::Panels points(x, all_rows(x.rows()));
  for (const size_t scores : {1, 3, 9}) {
    const size_t classes = std::max<size_t>(2, scores);
    const size_t first = classes - scores;  // the first class that has a score
    std::vector<double> parameters(scores * (width + 1));
    for (double& parameter : parameters) parameter = random.uniform(-3, 3);
    std::vector<double, LineAllocator<double>> labels(3 * kernels::Panels::width), shares = labels;
    std::vector<double> expected(parameters.size());
    double loss = 0;
    for (size_t r = 0; r < x.rows(); ++r) {
      const auto input = [&](size_t i) {
        return i % (width + 1) < width ? x(r, i % (width + 1)) : 1;
      };
      const size_t label = random.below(classes);
      labels[r] = static_cast<double>(label) - static_cast<double>(first);
      shares[r] = random.uniform();
      std::vector<double> z(classes);
      for (size_t i = 0; i < parameters.size(); ++i)
        z[first + i / (width + 1)] += parameters[i] * input(i);
      std::vector<double> errors = softmax_of(z);
      loss -= shares[r] * std::log(errors[label]);
      errors[label] -= 1;
      for (size_t i = 0; i < parameters.size(); ++i)
        expected[i] += shares[r] * errors[first + i / (width + 1)] * input(i);
    }
    std::vector<double> gradient(parameters.size());
    EXPECT_NEAR(
        kernels::logistic_loss({points, labels.data(), shares.data(), parameters.data(), scores},
                               {0, 3}, gradient.data()),
        loss, 1e-10);
    EXPECT_THAT(gradient, testing::Pointwise(testing::DoubleNear(1e-11), expected));
  }
}

TEST_P(Logistic, AHugeScoreDoesNotOverflow) {
  const kernels::Panels point(Matrix(1, 1), Rows{0});
  std::vector<double, LineAllocator<double>> labels(kernels::Panels::width, -1),
      shares(labels.size());
  shares[0] = 1;
  const double parameters[] = {0, 2000};
  double gradient[2];
  EXPECT_DOUBLE_EQ(kernels::logistic_loss({point, labels.data(), shares.data(), parameters, 1},
                                          {0, 1}, gradient),
                   2000);
  EXPECT_DOUBLE_EQ(gradient[1], 1);
}

}  // namespace
}  // namespace workings
