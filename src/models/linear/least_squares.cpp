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

constexpr size_t most_direct_features = 1000;

struct Problem {
  RowMath x;
  WeightedMoments moments;
  Vector y;  // less its mean
  double l1;
  double l2;
};

// The covariance of the features and, as one more row, the target.
LowerTriangle covariance(const Problem& problem) {
  const size_t width = problem.x.width();
  LowerTriangle system(width + 1, Vector(width + 1));
  Vector centred(width + 1);
  for (size_t r = 0; r < problem.x.size(); ++r) {
    std::ranges::transform(problem.moments.means, centred.begin(), std::negate());
    problem.x.add(centred.data(), 1, r);
    centred[width] = problem.y[r];
    add_outer_product(system, problem.moments.shares[r], centred);
  }
  return system;
}

// Twice what is minimised: the mean squared error, and any ridge penalty.
double objective(const LowerTriangle& system, Vector w) {
  w.push_back(-1);
  double sum = 0;
  for (size_t k = 0; k < w.size(); ++k)
    sum += w[k] * (2 * dot(system[k].data(), w.data(), k) + system[k][k] * w[k]);
  return std::max(sum, 0.0);
}

// By the normal equations of the standardised features. Collinear ones have many solutions, and
// get the one of least norm.
Vector solve_directly(const Problem& problem, bool allows_for_rounding) {
  const WeightedMoments& moments = problem.moments;
  const size_t width = problem.x.width();
  LowerTriangle system = covariance(problem);
  Vector factors(width + 1, 1);
  Vector noise(width);
  for (size_t k = 0; k < width; ++k) {
    const double variance = moments.variances[k];
    // A float is rounded in the 8th digit of its size, however little the feature varies.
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
    // Square feet beside rounded square metres are collinear too, unless the target shows by a
    // significant gain that their small differences matter.
    constexpr double typed_noise = 1e-4;
    for (double& own : noise) own = std::max(own, typed_noise);
    MinimumNorm plainer = solve_minimum_norm(system, noise);
    const double by_chance =
        (16 + 2 * static_cast<double>(best.rank) - 2 * static_cast<double>(plainer.rank)) /
        static_cast<double>(problem.x.size() - best.rank);
    if (objective(system, plainer.solution) <= (1 + by_chance) * objective(system, best.solution))
      best = std::move(plainer);
  }
  for (size_t k = 0; k < width; ++k) best.solution[k] *= factors[k];
  return best.solution;
}

// Conjugate gradients on the same equations, for too many features to form them. From zero it
// never leaves the rows' span, so it too finds the least norm. Gives the number of iterations.
size_t solve_iteratively(const Problem& problem, const LinearSettings& settings, Vector& w) {
  const WeightedMoments& moments = problem.moments;
  const size_t width = w.size();
  // The covariance of each feature with these values of the rows.
  const auto covary = [&](const auto& value_of) {
    Vector sums(width);
    double mean = 0;
    for (size_t r = 0; r < problem.x.size(); ++r) {
      const double weighted = moments.shares[r] * value_of(r);
      problem.x.add(sums.data(), weighted, r);
      mean += weighted;
    }
    kernels::add_scaled(sums.data(), -mean, std::span<const double>(moments.means));
    return sums;
  };
  Vector residual = covary([&](size_t r) { return problem.y[r]; });
  Vector direction(width);
  Vector standardised(width);
  double size = HUGE_VAL;
  double first_size = 0;
  for (size_t iteration = 0;; ++iteration) {
    for (size_t k = 0; k < width; ++k)
      standardised[k] =
          moments.variances[k] == 0 ? 0 : residual[k] / (moments.variances[k] + problem.l2);
    const double earlier = std::exchange(size, dot(residual.data(), standardised.data(), width));
    first_size = std::max(first_size, size);
    const double left = std::sqrt(size / first_size);
    const double fraction = std::clamp(std::log(left) / std::log(settings.tolerance), 0.0, 1.0);
    if (!(left > settings.tolerance) || iteration == settings.most_iterations ||
        !goes_on(settings.listener, {.fraction = fraction}))
      return iteration;
    for (size_t k = 0; k < width; ++k)
      direction[k] = standardised[k] + size / earlier * direction[k];
    const double offset = dot(direction.data(), moments.means.data(), width);
    Vector change = covary([&](size_t r) { return problem.x.dot(r, direction.data()) - offset; });
    kernels::add_scaled(change.data(), problem.l2, std::span<const double>(direction));
    const double step = size / dot(direction.data(), change.data(), width);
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

// Coordinate descent: each weight in turn takes its best value. Gives the number of sweeps.
size_t descend(const Problem& problem, const LinearSettings& settings, Vector& w) {
  const auto& [tolerance, most_sweeps, has_bias, listener, allows_for_rounding] = settings;
  const WeightedMoments& moments = problem.moments;
  const SparseRows<float> columns = columns_of(problem.x);
  // The residuals leave the features uncentred, so that a sparse column touches few of them.
  Vector residuals = problem.y;
  double mean_residual = 0;
  double spread = 0;
  for (size_t r = 0; r < residuals.size(); ++r)
    spread += moments.shares[r] * residuals[r] * residuals[r];
  const double enough = tolerance * std::sqrt(spread);
  for (size_t sweep = 1;; ++sweep) {
    double largest_change = 0;
    for (size_t k = 0; k < w.size(); ++k) {
      if (moments.variances[k] == 0) continue;
      const Range entries = columns.entries(k);
      double pull = moments.variances[k] * w[k];
      for (size_t e = entries.begin; e < entries.end; ++e) {
        const size_t r = columns.indices[e];
        pull += moments.shares[r] * columns.values[e] * (residuals[r] - mean_residual);
      }
      const double best =
          (pull - std::clamp(pull, -problem.l1, problem.l1)) / (moments.variances[k] + problem.l2);
      const double change = best - std::exchange(w[k], best);
      if (change == 0) continue;
      for (size_t e = entries.begin; e < entries.end; ++e)
        residuals[columns.indices[e]] -= change * columns.values[e];
      mean_residual -= change * moments.means[k];
      largest_change = std::max(largest_change, std::abs(change) * std::sqrt(moments.variances[k]));
    }
    if (largest_change <= enough || sweep == most_sweeps) return sweep;
    const double fraction = std::log(largest_change / std::sqrt(spread)) / std::log(tolerance);
    if (!goes_on(listener, {.fraction = std::clamp(fraction, 0.0, 1.0)})) return sweep;
  }
}

}  // namespace

LinearFit fit_least_squares(const Examples& examples, const Rows& rows, double l1, double l2,
                            const LinearSettings& settings) {
  const RowMath x(examples.features, rows);
  Problem problem{x, {examples, rows, x, settings.has_bias}, {}, l1, l2};
  double mean = 0;
  for (size_t r = 0; settings.has_bias && r < rows.size(); ++r)
    mean += problem.moments.shares[r] * examples.targets[rows[r]];
  for (const Row row : rows) problem.y.push_back(examples.targets[row] - mean);

  Vector w(x.width());
  size_t sweeps = 0;
  if (l1 > 0) {
    sweeps = descend(problem, settings, w);
  } else if (x.width() > most_direct_features) {
    sweeps = solve_iteratively(problem, settings, w);
  } else {
    w = solve_directly(problem, settings.allows_for_rounding);
  }
  w.push_back(mean - dot(w.data(), problem.moments.means.data(), x.width()));
  return {{LinearKind::linear, x.width(), w}, sweeps, sweeps < settings.most_iterations};
}

}  // namespace workings
