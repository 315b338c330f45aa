#include <algorithm>
#include <cmath>
#include <utility>

#include "models/linear/linear.h"
#include "models/linear/minimum_norm.h"
#include "models/linear/moments.h"

namespace workings {
namespace {

using kernels::dot;
using Vector = std::vector<double>;

constexpr size_t max_direct_features = 1000;

struct Problem {
  RowMath x;
  WeightedMoments moments;
  Vector y;  // centred
  double l1;
  double l2;
  bool is_nonnegative;  // no weight may be negative
};

// The normal equations: the features' covariance matrix, then their covariances with the target as
// one more row.
LowerTriangle covariance(const Problem& problem) {
  const size_t width = problem.x.width();
  LowerTriangle system(width + 1, Vector(width + 1));
  Vector centred(width + 1);
  for (size_t r = 0; r < problem.x.size(); ++r) {
    std::ranges::transform(problem.moments.means, centred.begin(), std::negate());
    problem.x.add(centred.data(), 1, r);
    centred[width] = problem.y[r];
    add_outer_product(system, problem.moments.row_weights[r], centred);
  }
  return system;
}

// Twice the objective: the mean squared error plus λ₂‖w‖².
double objective(const LowerTriangle& system, Vector w) {
  w.push_back(-1);
  double sum = 0;
  for (size_t k = 0; k < w.size(); ++k)
    sum += w[k] * (2 * dot(system[k].data(), w.data(), k) + system[k][k] * w[k]);
  return std::max(sum, 0.0);
}

// Solves the normal equations (XᵀX + λ₂I)w = Xᵀy for the standardized features. If they are
// collinear, it returns the minimum-norm solution.
Vector solve_normal_equations(const Problem& problem, bool allows_for_rounding) {
  const WeightedMoments& moments = problem.moments;
  const size_t width = problem.x.width();
  LowerTriangle system = covariance(problem);
  Vector factors(width + 1, 1);
  Vector noise(width);
  for (size_t k = 0; k < width; ++k) {
    const double variance = moments.variances[k];
    // A float's rounding error is relative to its magnitude, however little the feature varies.
    constexpr double float_noise = 1e-13;
    factors[k] = variance == 0 ? 0 : 1 / std::sqrt(variance + problem.l2);
    noise[k] = float_noise * (variance + std::pow(moments.means[k], 2)) * std::pow(factors[k], 2);
    system[k][k] += problem.l2;
  }
  for (size_t k = 0; k <= width; ++k) {
    for (size_t j = 0; j <= k; ++j) system[k][j] *= factors[k] * factors[j];
  }
  MinimumNorm best = solve_minimum_norm(system, noise);
  if (allows_for_rounding && problem.l2 == 0 && problem.x.size() > 2 * best.rank) {
    // Columns can be collinear except for rounding, such as square feet and rounded square metres.
    // They are treated as collinear unless telling them apart fits the target significantly better.
    constexpr double decimal_noise = 1e-4;
    for (double& own : noise) own = std::max(own, decimal_noise);
    MinimumNorm lower_rank = solve_minimum_norm(system, noise);
    const double insignificant =
        (16 + 2 * static_cast<double>(best.rank) - 2 * static_cast<double>(lower_rank.rank)) /
        static_cast<double>(problem.x.size() - best.rank);
    if (objective(system, lower_rank.solution) <=
        (1 + insignificant) * objective(system, best.solution))
      best = std::move(lower_rank);
  }
  for (size_t k = 0; k < width; ++k) best.solution[k] *= factors[k];
  return best.solution;
}

// Solves the same equations by Jacobi-preconditioned conjugate gradients, when there are too many
// features to form XᵀX. Started from zero, this also finds the minimum-norm solution. Returns the
// number of iterations.
size_t conjugate_gradients(const Problem& problem, const LinearSettings& settings, Vector& w) {
  const WeightedMoments& moments = problem.moments;
  const size_t width = w.size();
  // The covariance of each feature with `value_of(row)`.
  const auto covariance_with = [&](const auto& value_of) {
    Vector sums(width);
    double mean = 0;
    for (size_t r = 0; r < problem.x.size(); ++r) {
      const double weighted = moments.row_weights[r] * value_of(r);
      problem.x.add(sums.data(), weighted, r);
      mean += weighted;
    }
    kernels::add_scaled(sums.data(), -mean, std::span<const double>(moments.means));
    return sums;
  };
  Vector residual = covariance_with([&](size_t r) { return problem.y[r]; });
  Vector direction(width);
  Vector preconditioned(width);
  double rz = HUGE_VAL;
  double largest_rz = 0;
  for (size_t iteration = 0;; ++iteration) {
    for (size_t k = 0; k < width; ++k)
      preconditioned[k] =
          moments.variances[k] == 0 ? 0 : residual[k] / (moments.variances[k] + problem.l2);
    const double previous_rz =
        std::exchange(rz, dot(residual.data(), preconditioned.data(), width));
    largest_rz = std::max(largest_rz, rz);
    const double relative_residual = std::sqrt(rz / largest_rz);
    const double fraction =
        std::clamp(std::log(relative_residual) / std::log(settings.tolerance), 0.0, 1.0);
    if (!(relative_residual > settings.tolerance) || iteration == settings.max_iterations ||
        !goes_on(settings.listener, {.fraction = fraction}))
      return iteration;
    for (size_t k = 0; k < width; ++k)
      direction[k] = preconditioned[k] + rz / previous_rz * direction[k];
    const double offset = dot(direction.data(), moments.means.data(), width);
    Vector change =
        covariance_with([&](size_t r) { return problem.x.dot(r, direction.data()) - offset; });
    kernels::add_scaled(change.data(), problem.l2, std::span<const double>(direction));
    const double step = rz / dot(direction.data(), change.data(), width);
    kernels::add_scaled(w.data(), step, std::span<const double>(direction));
    kernels::add_scaled(residual.data(), -step, std::span<const double>(change));
  }
}

SparseRows<float> columns_of(const RowMath& x) {
  SparseRows<float> columns{.starts = std::vector<size_t>(x.width() + 1), .width = x.size()};
  for (size_t r = 0; r < x.size(); ++r) {
    x.for_each(r, [&](size_t k, float value) { columns.starts[k + 1] += value != 0 ? 1 : 0; });
  }
  std::partial_sum(columns.starts.begin(), columns.starts.end(), columns.starts.begin());
  columns.indices.resize(columns.starts.back());
  columns.values.resize(columns.starts.back());
  std::vector<size_t> next = columns.starts;
  for (size_t r = 0; r < x.size(); ++r) {
    x.for_each(r, [&](size_t k, float value) {
      if (value == 0) return;
      columns.indices[next[k]] = static_cast<uint32_t>(r);
      columns.values[next[k]++] = value;
    });
  }
  return columns;
}

// Coordinate descent for the lasso and the elastic net (Friedman, Hastie and Tibshirani, 2010):
//   wₖ = soft_threshold(ρₖ, λ₁) / (var(xₖ) + λ₂),
// where ρₖ is the covariance of xₖ with the residual that leaves xₖ out. Returns the number of
// sweeps.
size_t coordinate_descent(const Problem& problem, const LinearSettings& settings, Vector& w) {
  const auto& [tolerance, max_sweeps, has_bias, listener, allows_for_rounding] = settings;
  const WeightedMoments& moments = problem.moments;
  const SparseRows<float> columns = columns_of(problem.x);
  // The residuals use uncentred features, so that a sparse column updates only a few of them.
  Vector residuals = problem.y;
  double mean_residual = 0;
  double target_variance = 0;
  for (size_t r = 0; r < residuals.size(); ++r)
    target_variance += moments.row_weights[r] * residuals[r] * residuals[r];
  const double min_change = tolerance * std::sqrt(target_variance);
  for (size_t sweep = 1;; ++sweep) {
    double largest_change = 0;
    for (size_t k = 0; k < w.size(); ++k) {
      if (moments.variances[k] == 0) continue;
      const Range entries = columns.entries(k);
      double rho = moments.variances[k] * w[k];
      for (size_t e = entries.begin; e < entries.end; ++e) {
        const size_t r = columns.indices[e];
        rho += moments.row_weights[r] * columns.values[e] * (residuals[r] - mean_residual);
      }
      if (problem.is_nonnegative) rho = std::max(rho, 0.0);
      const double best =
          (rho - std::clamp(rho, -problem.l1, problem.l1)) / (moments.variances[k] + problem.l2);
      const double change = best - std::exchange(w[k], best);
      if (change == 0) continue;
      for (size_t e = entries.begin; e < entries.end; ++e)
        residuals[columns.indices[e]] -= change * columns.values[e];
      mean_residual -= change * moments.means[k];
      largest_change = std::max(largest_change, std::abs(change) * std::sqrt(moments.variances[k]));
    }
    if (largest_change <= min_change || sweep == max_sweeps) return sweep;
    const double fraction =
        std::log(largest_change / std::sqrt(target_variance)) / std::log(tolerance);
    if (!goes_on(listener, {.fraction = std::clamp(fraction, 0.0, 1.0)})) return sweep;
  }
}

}  // namespace

LinearFit fit_least_squares(const Examples& examples, const Rows& rows, double l1, double l2,
                            const LinearSettings& settings, bool is_nonnegative) {
  const RowMath x(examples.features, rows);
  Problem problem{x, {examples, rows, x, settings.has_bias}, {}, l1, l2, is_nonnegative};
  double mean = 0;
  for (size_t r = 0; settings.has_bias && r < rows.size(); ++r)
    mean += problem.moments.row_weights[r] * examples.targets[rows[r]];
  for (const Row row : rows) problem.y.push_back(examples.targets[row] - mean);

  Vector w(x.width());
  size_t sweeps = 0;
  if (l1 > 0 || is_nonnegative) {
    sweeps = coordinate_descent(problem, settings, w);
  } else if (x.width() > max_direct_features) {
    sweeps = conjugate_gradients(problem, settings, w);
  } else {
    w = solve_normal_equations(problem, settings.allows_for_rounding);
  }
  w.push_back(mean - dot(w.data(), problem.moments.means.data(), x.width()));
  return {{LinearKind::linear, x.width(), w}, sweeps, sweeps < settings.max_iterations};
}

}  // namespace workings
