// A linear SVM for each class against the rest, with the objectives of LIBLINEAR (Fan et al.,
// 2008).
#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/parallel.h"
#include "base/random.h"
#include "models/lbfgs.h"
#include "models/linear/linear.h"
#include "models/linear/moments.h"

namespace workings {
namespace {

// One class against the rest.
struct BinarySvm {
  const RowMath& x;
  const WeightedMoments& moments;
  const LinearPenalty& penalty;
  const LinearSettings& settings;
  FunctionRef<bool()> may_go_on;
  std::vector<double> labels;  // ±1
  std::vector<double> costs;   // C × the row's weight

  // The constant feature whose weight, times itself, is the bias.
  double constant() const { return settings.has_bias ? penalty.bias_feature.value_or(1) : 0; }
};

struct BinarySvmFit {
  std::vector<double> weights;  // followed by the bias
  size_t iterations = 0;
  bool converged = false;
};

// The penalty + Σ cost × max(0, 1 − yz)², by L-BFGS on standardized features.
BinarySvmFit minimize_squared_hinge(const BinarySvm& svm) {
  const size_t width = svm.x.width();
  const std::vector<double>& means = svm.moments.means;
  const double total = svm.penalty.c * svm.moments.total_weight;
  const double l1 = svm.penalty.l1_ratio / total;
  const double l2 = (1 - svm.penalty.l1_ratio) / total;
  const double bias_factor = svm.settings.has_bias ? 1 / svm.constant() : 0;
  Lbfgs::Vector scales;
  for (const double variance : svm.moments.variances)
    scales.push_back(1 / std::sqrt(variance + l1 + l2));
  const auto weights_at = [&](Lbfgs::Vector w) {
    for (size_t k = 0; k < width; ++k) w[width] -= (w[k] *= scales[k]) * means[k];
    return w;
  };
  const auto objective = [&](const Lbfgs::Vector& point, Lbfgs::Vector& gradient) {
    const Lbfgs::Vector w = weights_at(point);
    const std::vector<double> dots = svm.x.all_dots(w.data());
    std::ranges::fill(gradient, 0);
    gradient[width] = l2 * bias_factor * bias_factor * w[width];
    double value = gradient[width] * w[width] / 2;
    for (size_t r = 0; r < dots.size(); ++r) {
      const double slack = 1 - svm.labels[r] * (dots[r] + w[width]);
      if (slack <= 0) continue;
      const double derivative = -2 * svm.costs[r] / total * slack * svm.labels[r];
      value += svm.costs[r] / total * slack * slack;
      svm.x.add(gradient.data(), derivative, r);
      gradient[width] += derivative;
    }
    if (!svm.settings.has_bias) gradient[width] = 0;
    for (size_t k = 0; k < width; ++k) {
      value += l2 * w[k] * w[k] / 2;
      gradient[k] = scales[k] * (gradient[k] + l2 * w[k] - gradient[width] * means[k]);
    }
    return value;
  };
  Lbfgs::Vector l1_strengths;
  for (size_t k = 0; l1 > 0 && k <= width; ++k)
    l1_strengths.push_back(l1 * (k < width ? scales[k] : bias_factor));
  Lbfgs lbfgs(Lbfgs::Vector(width + 1), objective, l1_strengths);
  const auto is_close = [&] { return lbfgs.gradient_norm() <= svm.settings.tolerance; };
  size_t iterations = 0;
  while (!is_close() && iterations < svm.settings.max_iterations && svm.may_go_on() &&
         lbfgs.step(objective))
    ++iterations;
  return {weights_at(lbfgs.point()), iterations,
          is_close() || iterations < svm.settings.max_iterations};
}

// ½‖w‖² + Σ cost × max(0, 1 − yz), by coordinate descent on its dual (Hsieh et al., 2008).
BinarySvmFit minimize_hinge(const BinarySvm& svm, Random random) {
  const RowMath& x = svm.x;
  const double bias_square = svm.constant() * svm.constant();
  BinarySvmFit fit{std::vector<double>(x.width() + 1)};
  std::vector<double>& w = fit.weights;
  std::vector<double> alphas(x.size());
  Rows active = all_rows(x.size());
  double last_violation = HUGE_VAL;
  while (!fit.converged && fit.iterations < svm.settings.max_iterations && svm.may_go_on()) {
    ++fit.iterations;
    random.shuffle(std::span(active));
    const bool visits_all = active.size() == x.size();
    double violation = 0;
    size_t kept = 0;
    for (const Row r : active) {
      const double gradient = svm.labels[r] * (x.dot(r, w.data()) + w.back()) - 1;
      const bool is_held = gradient > 0 ? alphas[r] == 0 : alphas[r] == svm.costs[r];
      // Shrinking: a row that is pressed hard against its bound is likely to stay there.
      if (!is_held || std::abs(gradient) <= last_violation) active[kept++] = r;
      if (is_held || gradient == 0) continue;
      violation = std::max(violation, std::abs(gradient));
      const double alpha =
          std::clamp(alphas[r] - gradient / (x.squared_norm(r) + bias_square), 0.0, svm.costs[r]);
      const double step = (alpha - std::exchange(alphas[r], alpha)) * svm.labels[r];
      x.add(w.data(), step, r);
      w.back() += step * bias_square;
    }
    active.resize(kept);
    last_violation = violation;
    if (violation > svm.settings.tolerance) continue;
    fit.converged = visits_all;
    active = all_rows(x.size());
    last_violation = HUGE_VAL;
  }
  return fit;
}

}  // namespace

LinearFit fit_linear_svm(const Examples& examples, const Rows& rows,
                         const LinearSvmProblem& problem, const LinearSettings& settings) {
  RowMath x(examples.features, rows);
  if (!problem.is_squared) x.remember_squared_norms();
  // An L1 penalty on the bias needs the bias as a coordinate of its own, so it allows no centring.
  const WeightedMoments moments(examples, rows, x,
                                settings.has_bias && problem.penalty.l1_ratio == 0);
  std::vector<BinarySvmFit> fits(LinearModel::scores_for(examples.classes));
  std::atomic<bool> is_interrupted = false;
  parallel_queue(fits.size(), [&](size_t score, size_t worker) {
    const auto may_go_on = [&] {
      const double fraction = static_cast<double>(score) / static_cast<double>(fits.size());
      if (worker == 0 && !goes_on(settings.listener, {.fraction = fraction})) is_interrupted = true;
      return !is_interrupted;
    };
    BinarySvm svm{x, moments, problem.penalty, settings, may_go_on};
    const std::vector<double>& factors = problem.positive_weights;
    for (const Row row : rows) {
      const bool is_own = examples.targets[row] == static_cast<double>(fits.size() > 1 ? score : 1);
      svm.labels.push_back(is_own ? 1 : -1);
      svm.costs.push_back(problem.penalty.c * examples.weight(row) *
                          (is_own && score < factors.size() ? factors[score] : 1));
    }
    fits[score] = problem.is_squared
                      ? minimize_squared_hinge(svm)
                      : minimize_hinge(svm, Random(problem.seed, Stream::batches, score));
  });
  std::vector<double> parameters;
  for (const BinarySvmFit& fit : fits)
    parameters.insert(parameters.end(), fit.weights.begin(), fit.weights.end());
  return {{LinearKind::linear_svm, x.width(), parameters},
          std::ranges::max(fits, {}, &BinarySvmFit::iterations).iterations,
          std::ranges::all_of(fits, &BinarySvmFit::converged)};
}

}  // namespace workings
