#pragma once

#include "base/names.h"

namespace workings {

// A precomputed kernel's values are the features: feature 0 numbers the point from 1, and feature
// n is its kernel value with point n.
enum class KernelKind { linear, poly, rbf, sigmoid, exponential, precomputed };
constexpr auto names_of(KernelKind) {
  return name_list("linear", "poly", "rbf", "sigmoid", "exponential", "precomputed");
}

// u·v, (γ u·v + coef0)^degree, exp(−γ‖u − v‖²), tanh(γ u·v + coef0) or exp(−γ‖u − v‖).
struct KernelFunction {
  KernelKind kind = KernelKind::rbf;
  double gamma = 1;
  size_t degree = 3;
  double coef0 = 0;

  constexpr bool uses_distance() const {
    return kind == KernelKind::rbf || kind == KernelKind::exponential;
  }
  bool operator==(const KernelFunction&) const = default;
};

}  // namespace workings
