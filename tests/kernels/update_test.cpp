#include "kernels/update.h"

#include <cmath>

#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

struct Parameter {
  double theta;
  double velocity;
  double squares;
};

Parameter plain_step(const UpdateRule& rule, Parameter p, double gradient) {
  const double g = gradient + rule.l2 * p.theta;
  p.theta *= 1 - rule.learning_rate * rule.weight_decay;
  const auto root = [&](double squares) {
    return rule.epsilon_in_root ? std::sqrt(squares + 1e-8) : std::sqrt(squares) + 1e-8;
  };
  switch (rule.optimizer) {
    case Optimizer::momentum:
      p.velocity = 0.9 * p.velocity - rule.learning_rate * g;
      p.theta += p.velocity;
      break;
    case Optimizer::adagrad:
      p.squares += g * g;
      p.theta -= rule.learning_rate * g / root(p.squares);
      break;
    case Optimizer::rmsprop:
      p.squares = 0.9 * p.squares + 0.1 * g * g;
      p.theta -= rule.learning_rate * g / root(p.squares);
      break;
    case Optimizer::adam:
      p.velocity = 0.9 * p.velocity + 0.1 * g;
      p.squares = 0.999 * p.squares + 0.001 * g * g;
      p.theta -= rule.learning_rate * p.velocity / rule.velocity_correction /
                 root(p.squares / rule.squares_correction);
      break;
    default: p.theta -= rule.learning_rate * g;
  }
  return p;
}

using Update = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, Update, Update::targets(), Update::name);

// The numbers are small enough for the place of ε to matter.
TEST_P(Update, AgreesWithPlainLoops) {
  Random random = test_random(3);
  for (const Optimizer optimizer : all_values<Optimizer>()) {
    if (optimizer == Optimizer::lbfgs) continue;
    for (const bool in_root : {false, true}) {
      SCOPED_TRACE(name_of(optimizer));
      const UpdateRule rule{.optimizer = optimizer,
                            .learning_rate = 0.05,
                            .l2 = 0.1,
                            .weight_decay = in_root ? 2.0 : 0,
                            .epsilon_in_root = in_root,
                            .velocity_correction = 0.271,
                            .squares_correction = 0.003};
      Matrix state = random_matrix(4, 48, random, 1e-4);
      for (size_t i = 0; i < 48; ++i) state(2, i) *= state(2, i);
      const Matrix before = state;
      const View rows = state.view();
      kernels::update(rule, {{rows.row(0), 48}, rows.row(3), rows.row(1), rows.row(2)});
      for (size_t i = 0; i < 48; ++i) {
        const Parameter expected =
            plain_step(rule, {before(0, i), before(1, i), before(2, i)}, before(3, i));
        ASSERT_NEAR(state(0, i), expected.theta, 1e-5 * std::abs(expected.theta) + 1e-9);
        ASSERT_NEAR(state(1, i), expected.velocity, 1e-10);
        ASSERT_NEAR(state(2, i), expected.squares, 1e-5 * expected.squares);
      }
    }
  }
}

TEST_P(Update, L1StopsAtExactlyZero) {
  Buffer theta{0.75, -0.75, 0.125, -0.125};
  theta.resize(line_floats);
  const Buffer gradients(line_floats);
  kernels::update({.learning_rate = 0.5, .l1 = 0.5}, {theta, gradients.data(), nullptr, nullptr});
  theta.resize(4);
  EXPECT_EQ(theta, (Buffer{0.5, -0.5, 0, 0}));
}

}  // namespace
}  // namespace workings
