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
  swish,
  identity
};
constexpr auto names_of(Activation) {
  return name_list("step", "sigmoid", "tanh", "softplus", "relu", "leaky_relu", "elu", "selu",
                   "gelu", "swish", "identity");
}

inline constexpr double leaky_relu_slope = 0.01;
inline constexpr double selu_scale = 1.0507009873554805;
inline constexpr double selu_alpha = 1.6732632423543772;

}  // namespace workings
