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

Rows rows_of(std::span<const Variable> variables) {
  Rows rows;
  for (const Variable& variable : variables) rows.push_back(variable.row);
  return rows;
}

GroupExtremes extremes_of(std::span<const Variable> variables) {
  GroupExtremes groups;
  for (const Variable& variable : variables) include(variable, groups);
  return groups;
}

double largest_bound(std::span<const Variable> variables) {
  double largest = 0;
  for (const Variable& variable : variables)
    largest = std::max({largest, variable.upper, -variable.lower});
  return largest;
}

double update_working_set(Variable& i, Variable& j, double curvature) {
  const double room_above = i.upper - i.beta;
  const double room_below = j.beta - j.lower;
  const double violation = i.gradient - j.gradient;
  if (!(violation > 0)) return 0;
  // Without positive curvature the objective keeps improving, so the step runs to a bound.
  const double step =
      std::min({curvature > 0 ? violation / curvature : HUGE_VAL, room_above, room_below});
  const std::pair before{i.beta, j.beta};
  i.beta = step == room_above ? i.upper : i.beta + step;
  j.beta = step == room_below ? j.lower : j.beta - step;
  return before == std::pair{i.beta, j.beta} ? 0 : step;
}

double calculate_rho(std::span<const Variable> variables, uint32_t group) {
  double sum = 0;
  double free = 0;
  for (const Variable& variable : variables) {
    if (variable.group != group || !variable.is_free()) continue;
    sum += variable.gradient;
    ++free;
  }
  if (free > 0) return -sum / free;
  // With no free variable, the KKT conditions only confine ρ to an interval.
  const kernels::Extremes range = extremes_of(variables)[group];
  if (std::isinf(range.highest)) return -range.lowest;
  return std::isinf(range.lowest) ? -range.highest : -(range.highest + range.lowest) / 2;
}

double objective_of(std::span<const Variable> variables) {
  double sum = 0;
  for (const Variable& variable : variables)
    sum -= variable.beta * (variable.linear_term + variable.gradient);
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
  points.weighted_sums(run.features, rows, {{&all, 1}, {weights.data()}}, run.threaded,
                       [&](Range block, const double* sums) {
                         for (size_t k = block.begin; k < block.end; ++k)
                           variables[stale[k]].gradient -= *sums++;
                       });
}

SolverStatus solve(Variables& variables, SolverRun& run, bool has_gradients) {
  // A kernel of distances is at most 1.
  require_in_range(
      run.kernel.uses_distance() ||
      std::ranges::all_of(
          kernel_diagonal(run.features, rows_of(variables), run.kernel),
          [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }));
  if (!has_gradients) {
    std::vector<double> start(variables.size());
    std::vector<size_t> all(variables.size());
    for (size_t v = 0; v < variables.size(); ++v) {
      all[v] = v;
      start[v] = variables[v].beta;
      variables[v].gradient = variables[v].linear_term;
    }
    update_gradients(variables, all, start, run);
  }
  run.max_iterations =
      run.iteration_limit.value_or(std::max<size_t>(10'000'000, 1000 * variables.size()));
  const SolverStatus status =
      (run.kernel.kind == KernelKind::linear ? solve_linear : solve_by_smo)(variables, run);
  require_in_range(std::isfinite(objective_of(variables)));
  return run.is_interrupted ? SolverStatus::interrupted : status;
}

}  // namespace workings
