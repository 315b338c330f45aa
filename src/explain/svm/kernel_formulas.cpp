#include "explain/svm/kernel_formulas.h"

#include "base/error.h"
#include "models/svm/point_set.h"
#include "sheet/window.h"

namespace workings {

KernelCells::KernelCells(Worksheet& sheet, const KernelFunction& kernel, Band& band, Step& step)
    : kernel_(kernel) {
  if (kernel.kind == KernelKind::precomputed)
    throw Error(tr("a precomputed kernel has no workings to show"));
  const auto add = [&](const std::string& id, const Text& symbol, double value) {
    const GridRef grid = sheet.add_cell({id, symbol, {}, {}, Tint::grey}, given(value));
    band.push_back({grid});
    step.grids.push_back(grid);
    return grid();
  };
  if (kernel.kind != KernelKind::linear) gamma_ = add("gamma", "γ", kernel.gamma);
  if (kernel.kind == KernelKind::poly || kernel.kind == KernelKind::sigmoid)
    coef0_ = add("coef0", "c", kernel.coef0);
}

Formula KernelCells::value(const Formula& raw) const {
  switch (kernel_.kind) {
    case KernelKind::poly:
      return {Op::power, {gamma_ * raw + coef0_, static_cast<double>(kernel_.degree)}};
    case KernelKind::sigmoid: return apply(Op::tanh, gamma_ * raw + coef0_);
    case KernelKind::rbf: return apply(Op::exp, -gamma_ * raw);
    case KernelKind::exponential: return apply(Op::exp, -gamma_ * apply(Op::sqrt, raw));
    default: return raw;
  }
}

Text KernelCells::caption() const {
  switch (kernel_.kind) {
    case KernelKind::poly:
      return tr("The polynomial kernel is (γ × dot product + c) to the power {0}.", kernel_.degree);
    case KernelKind::sigmoid: return tr("The sigmoid kernel is tanh(γ × dot product + c).");
    case KernelKind::rbf:
      return tr(
          "The RBF kernel is exp(−γ × squared distance): 1 for equal vectors, and near 0 for "
          "distant ones.");
    case KernelKind::exponential:
      return tr(
          "The exponential kernel is exp(−γ × distance): 1 for equal vectors, and near 0 for "
          "distant ones.");
    default: return tr("The linear kernel is the dot product: multiply term by term, and add up.");
  }
}

Equation KernelCells::equation() const {
  switch (kernel_.kind) {
    case KernelKind::poly: return eq("polynomial_kernel");
    case KernelKind::sigmoid: return eq("sigmoid_kernel");
    case KernelKind::rbf: return eq("rbf_kernel");
    case KernelKind::exponential: return eq("exponential_kernel");
    default: return eq("linear_kernel");
  }
}

Cell KernelCells::other_terms(const Axis& features, const float* u, const float* v) const {
  Cell cell = workings::other_terms(features, [&](size_t k) {
    const double a = u[k];
    const double b = v[k];
    return kernel_.uses_distance() ? (a - b) * (a - b) : a * b;
  });
  cell.error_bound += PointSet::distance_reach(kernel_, features.total);
  return cell;
}

}  // namespace workings
