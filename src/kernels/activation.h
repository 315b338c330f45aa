#pragma once

#include <numbers>

#include "base/names.h"

namespace workings {

enum class Activation {
  step,
  sigmoid,
  tanh,
  softplus,
  relu,
  leaky_relu,
  elu,
  selu,
  gelu,
  gelu_tanh,
  swish,
  identity
};
constexpr auto names_of(Activation) {
  return name_list("step", "sigmoid", "tanh", "softplus", "relu", "leaky_relu", "elu", "selu",
                   "gelu", "gelu_tanh", "swish", "identity");
}

inline constexpr double leaky_relu_slope = 0.01;
// GELU's approximation by tanh, as in GPT-2: Φ(z) ≈ ½(1 + tanh(√(2/π) × (z + 0.044715z³)))
inline constexpr double gelu_slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
inline constexpr double gelu_cubic = 0.044715;
inline constexpr double selu_scale = 1.0507009873554805;
inline constexpr double selu_alpha = 1.6732632423543772;

}  // namespace workings
