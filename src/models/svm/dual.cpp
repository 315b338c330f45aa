#include "models/svm/dual.h"

#include <cmath>
#include <limits>

#include "base/error.h"
#include "models/svm/point_set.h"

namespace workings {
namespace {

void require_in_range(bool holds) {
  if (holds) return;
  throw Error(tr("the kernel's values overflow. Scale the features, or lower gamma or the degree"));
}

}  // namespace

GroupExtremes extremes_of(std::span<const Variable> variables) {
  GroupExtremes groups;
  for (const Variable& variable : variables) include(variable, groups);
  return groups;
}

double largest_bound(std::span<const Variable> variables) {
  double largest = 0;
  for (const Variable& variable : variables)
    largest = std::max({largest, variable.high, -variable.low});
  return largest;
}

double move_pair(Variable& rising, Variable& falling, double curvature) {
  const double headroom = rising.high - rising.beta;
  const double legroom = falling.beta - falling.low;
  const double slope = rising.gradient - falling.gradient;
  if (!(slope > 0)) return 0;
  // Where the kernel gives no curvature, only a bound ends the step.
  const double step = std::min({curvature > 0 ? slope / curvature : HUGE_VAL, headroom, legroom});
  const std::pair before{rising.beta, falling.beta};
  rising.beta = step == headroom ? rising.high : rising.beta + step;
  falling.beta = step == legroom ? falling.low : falling.beta - step;
  return before == std::pair{rising.beta, falling.beta} ? 0 : step;
}

double level_of(std::span<const Variable> variables, uint32_t group) {
  double sum = 0;
  double free = 0;
  for (const Variable& variable : variables) {
    if (variable.group != group || !variable.may_rise() || !variable.may_fall()) continue;
    sum += variable.gradient;
    ++free;
  }
  if (free > 0) return sum / free;
  const kernels::Extremes range = extremes_of(variables)[group];
  if (std::isinf(range.highest)) return range.lowest;
  return std::isinf(range.lowest) ? range.highest : (range.highest + range.lowest) / 2;
}

double objective_of(std::span<const Variable> variables) {
  double sum = 0;
  for (const Variable& variable : variables)
    sum -= variable.beta * (variable.wish + variable.gradient);
  return sum / 2;
}

void update_gradients(Variables& variables, std::span<const size_t> stale,
                      const std::vector<double>& changes, const SolverRun& run) {
  Rows moved;
  std::vector<double> weights;
  for (size_t k = 0; k < variables.size(); ++k) {
    if (changes[k] == 0) continue;
    moved.push_back(variables[k].row);
    weights.push_back(changes[k]);
  }
  if (moved.empty() || stale.empty()) return;
  Rows rows;
  for (const size_t k : stale) rows.push_back(variables[k].row);
  if (run.kernel.kind == KernelKind::linear) {
    std::vector<double> w(feature_count(run.features));
    const RowMath sources(run.features, moved);
    for (size_t s = 0; s < moved.size(); ++s) sources.add(w.data(), weights[s], s);
    const RowMath targets(run.features, rows);
    for (size_t t = 0; t < rows.size(); ++t)
      variables[stale[t]].gradient -= targets.dot(t, w.data());
    return;
  }
  const PointSet points(run.features, moved, run.kernel,
                        needs_double(run.kernel, largest_bound(variables), run.tolerance),
                        run.device);
  const Range all{0, moved.size()};
  points.for_sums(run.features, rows, {{&all, 1}, {weights.data()}}, run.threaded,
                  [&](Range block, const double* sums) {
                    for (size_t k = block.begin; k < block.end; ++k)
                      variables[stale[k]].gradient -= *sums++;
                  });
}

Solved solve(Variables& variables, SolverRun& run) {
  Rows rows;
  std::vector<double> start;
  std::vector<size_t> all;
  for (Variable& variable : variables) {
    all.push_back(rows.size());
    rows.push_back(variable.row);
    start.push_back(variable.beta);
    variable.gradient = variable.wish;
  }
  require_in_range(std::ranges::all_of(
      kernel_diagonal(run.features, rows, run.kernel),
      [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }));
  update_gradients(variables, all, start, run);
  run.most_iterations =
      run.iteration_limit.value_or(std::max<size_t>(10'000'000, 1000 * variables.size()));
  const Solved solved =
      (run.kernel.kind == KernelKind::linear ? solve_linear : solve_by_pairs)(variables, run);
  require_in_range(std::isfinite(objective_of(variables)));
  return solved;
}

}  // namespace workings
