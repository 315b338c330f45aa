#pragma once

#include <cmath>
#include <span>

#include "base/names.h"

namespace workings {

enum class Optimizer { sgd, momentum, adagrad, rmsprop, adam, lbfgs };
constexpr auto names_of(Optimizer) {
  return name_list("sgd", "momentum", "adagrad", "rmsprop", "adam", "lbfgs");
}

constexpr bool keeps_velocity(Optimizer optimizer) {
  return optimizer == Optimizer::momentum || optimizer == Optimizer::adam;
}
constexpr bool keeps_squares(Optimizer optimizer) {
  return optimizer == Optimizer::adagrad || optimizer == Optimizer::rmsprop ||
         optimizer == Optimizer::adam;
}

// One step of a first-order optimizer.
struct UpdateRule {
  static constexpr double rmsprop_decay = 0.9;

  Optimizer optimizer = Optimizer::sgd;
  double learning_rate = 0;
  double l1 = 0;
  double l2 = 0;
  double weight_decay = 0;         // decoupled, as in AdamW: it does not pass through the optimizer
  bool doubles_output_l2 = false;  // see NetworkOptions
  bool epsilon_in_root = false;
  bool nesterov = false;
  double momentum = 0.9;      // also Adam's β₁
  double adam_decay = 0.999;  // β₂
  double epsilon = 1e-8;
  double velocity_correction = 1;  // Adam's 1 − β₁ᵗ
  double squares_correction = 1;   // Adam's 1 − β₂ᵗ

  double output_l2() const { return doubles_output_l2 ? 2 * l2 : l2; }

  // Sets Adam's bias corrections for step t, which is counted from 1.
  void set_step(size_t t) {
    velocity_correction = 1 - std::pow(momentum, static_cast<double>(t));
    squares_correction = 1 - std::pow(adam_decay, static_cast<double>(t));
  }
};

namespace kernels {

// An UpdateRule's hyperparameters, converted to the floats that the kernel multiplies by.
struct UpdateFactors {
  // A moving average: (decay × old + weight × new) × bias_correction
  struct Average {
    float decay;
    float weight;
    float bias_correction;
  };

  float learning_rate;
  float l1;
  float l2;
  float output_l2;
  float decay;  // the fraction that each weight loses
  float inner_epsilon;
  float outer_epsilon;
  float momentum_step_size;
  Average velocity;
  Average squares;
  bool nesterov;
};

inline UpdateFactors factors_of(const UpdateRule& rule) {
  const auto single = [](double value) { return static_cast<float>(value); };
  const auto average = [&](double decay, double correction) {
    return UpdateFactors::Average{single(decay), single(1 - decay), single(1 / correction)};
  };
  UpdateFactors::Average squares{1, 1, 1};
  if (rule.optimizer == Optimizer::rmsprop) squares = average(UpdateRule::rmsprop_decay, 1);
  if (rule.optimizer == Optimizer::adam)
    squares = average(rule.adam_decay, rule.squares_correction);
  return {.learning_rate = single(rule.learning_rate),
          .l1 = single(rule.l1),
          .l2 = single(rule.l2),
          .output_l2 = single(rule.output_l2()),
          .decay = single(rule.learning_rate * rule.weight_decay),
          .inner_epsilon = single(rule.epsilon_in_root ? rule.epsilon : 0),
          .outer_epsilon = single(rule.epsilon_in_root ? 0 : rule.epsilon),
          .momentum_step_size = single(rule.learning_rate / (1 - rule.momentum)),
          .velocity = average(rule.momentum, rule.velocity_correction),
          .squares = squares,
          .nesterov = rule.nesterov};
}

// Whole cache lines of the flat buffers. State that the optimizer does not keep may be null.
struct UpdateBuffers {
  std::span<float> parameters;
  const float* gradients;
  float* velocity;  // momentum's last step, or Adam's average gradient
  float* squares;   // the sum or average of squared gradients
};

void update(const UpdateRule& rule, const UpdateBuffers& buffers);

}  // namespace kernels
}  // namespace workings
