#pragma once

#include "base/names.h"
#include "kernels/panels.h"

// The SVM's kernel functions.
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

  bool uses_distance() const { return kind == KernelKind::rbf || kind == KernelKind::exponential; }
};

namespace kernels {

// out[p] = K(query, point p), for the points of some panels. Distances are summed from
// differences, so nothing cancels. In float, only for kernels that use the distance.
void compare(const KernelFunction& kernel, const Panels& points, Range panels, const float* query,
             float* out);
void compare(const KernelFunction& kernel, const Panels& points, Range panels, const float* query,
             double* out);

// Turns one panel's worth of dot products, or squared distances, into kernel values.
void apply_kernel(const KernelFunction& kernel, double* values);

// One panel's RBF values from ‖u‖² + ‖v‖² − 2 u·v, which is safe only for centred points.
void rbf_from_dots(double gamma, float query_norm, const float* norms, const float* dots,
                   float* out);
void squared_norms(ConstView panel, float* out);

}  // namespace kernels
}  // namespace workings
