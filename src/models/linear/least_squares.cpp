#include <algorithm>
#include <cmath>
#include <utility>

#include "models/cholesky.h"
#include "models/linear/linear.h"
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

// The normal equations: the covariance of the features and, as one more row, the target.
Vector solve_directly(const Problem& problem) {
  const size_t width = problem.x.width();
  LowerTriangle system(width + 1, Vector(width + 1));
  Vector centred(width + 1);
  for (size_t r = 0; r < problem.x.size(); ++r) {
    std::ranges::transform(problem.moments.means, centred.begin(), std::negate());
    problem.x.add(centred.data(), 1, r);
    centred[width] = problem.y[r];
    add_outer_product(system, problem.moments.shares[r], centred);
  }
  // Columns that depend on each other, as one-hot ones do, have many solutions. This picks a small
  // one.
  constexpr double least_ridge = 1e-11;
  for (size_t k = 0; k < width; ++k) {
    system[k][k] =
        problem.moments.variances[k] == 0 ? 0 : system[k][k] * (1 + least_ridge) + problem.l2;
  }
  return solve_by_cholesky(std::move(system));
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
  const auto& [tolerance, most_sweeps, has_bias, listener] = settings;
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
  if (l1 == 0 && x.width() <= most_direct_features) {
    w = solve_directly(problem);
  } else {
    sweeps = descend(problem, settings, w);
  }
  w.push_back(mean - dot(w.data(), problem.moments.means.data(), x.width()));
  return {{LinearKind::linear, x.width(), w}, sweeps, sweeps < settings.most_iterations};
}

}  // namespace workings
