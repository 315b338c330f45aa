#pragma once

#include <array>
#include <functional>
#include <optional>

#include "kernels/device.h"
#include "kernels/kernel_row.h"
#include "kernels/working_pair.h"
#include "models/rows.h"
#include "models/svm/kernel_cache.h"

// Every type of SVM reduces to one dual problem. With βᵢ = yᵢαᵢ and a linear term p:
//
//   maximize pᵀβ − ½ βᵀKβ,  subject to lowerᵢ ≤ βᵢ ≤ upperᵢ and a fixed Σβ in each group.
//
// This is LIBSVM's problem with the labels folded into the variables. To keep the sums fixed, a
// step increases one β and decreases another of the same group by the same amount.
namespace workings {

struct Variable {
  Row row = 0;
  uint32_t group = 0;  // ν-SVC and ν-SVR have two equality constraints, and so two groups
  double lower = 0;
  double upper = 0;
  double linear_term = 0;
  double beta = 0;
  double gradient = 0;  // pᵢ − Σⱼ βⱼ Kᵢⱼ

  // Membership of the sets that Fan, Chen and Lin (2005) call I_up and I_low.
  bool can_increase() const { return beta < upper; }
  bool can_decrease() const { return beta > lower; }
  bool is_free() const { return can_increase() && can_decrease(); }
};

using Variables = std::vector<Variable>;
using GroupExtremes = std::array<kernels::Extremes, 2>;

inline void include(const Variable& variable, GroupExtremes& groups) {
  kernels::Extremes& group = groups[variable.group];
  if (variable.can_increase()) group.highest = std::max(group.highest, variable.gradient);
  if (variable.can_decrease()) group.lowest = std::min(group.lowest, variable.gradient);
}
Rows rows_of(std::span<const Variable> variables);
GroupExtremes extremes_of(std::span<const Variable> variables);
double largest_bound(std::span<const Variable> variables);
// m − M, the largest gradient in I_up minus the smallest in I_low. The KKT conditions hold when it
// is at most 0, and a solver stops when it is below the tolerance.
inline double kkt_violation(const GroupExtremes& groups) {
  return std::max(groups[0].gap(), groups[1].gap());
}

// The shrinking heuristic: the variable is at a bound, and is in no violating pair.
inline bool can_shrink(const Variable& variable, const GroupExtremes& groups) {
  const kernels::Extremes& group = groups[variable.group];
  if (!variable.can_decrease()) return variable.gradient < group.lowest;
  return !variable.can_increase() && variable.gradient > group.highest;
}

// Solves the two-variable subproblem: t = (gᵢ − gⱼ) / curvature, clipped to the bounds, where the
// curvature is Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ. Adds t to βᵢ and subtracts it from βⱼ. Returns t, or 0 if nothing
// changed.
double update_working_set(Variable& i, Variable& j, double curvature);

// LIBSVM's ρ, or minus the bias. At the optimum, every free variable of the group has gradient −ρ.
double calculate_rho(std::span<const Variable> variables, uint32_t group);
// ½ βᵀKβ − pᵀβ: the objective with the sign that LIBSVM reports.
double objective_of(std::span<const Variable> variables);

// A record of one iteration's working set, for its worksheet. The first variable increases.
struct SmoStep {
  std::array<Variable, 2> before;
  std::array<Variable, 2> after;
  std::array<std::array<double, 2>, 2> kernel{};
};

enum class SolverStatus { converged, stalled, iteration_limit, interrupted };
constexpr auto names_of(SolverStatus) {
  return name_list("converged", "stalled", "iteration_limit", "interrupted");
}

// A solver's parameters, followed by its counters.
struct SolverRun {
  const Features& features;
  KernelFunction kernel;
  CacheMemory& cache;
  double tolerance = 1e-3;
  bool shrinking = true;
  bool threaded = false;
  std::function<bool(double violation)> listener;  // false interrupts; it may throw, to cancel
  size_t watched_iteration = 0;                    // the iteration to record, counted from 1
  std::optional<size_t> iteration_limit;           // by default it depends on the problem's size
  Device device = Device::cpu;                     // where kernel values are computed

  size_t iterations = 0;
  size_t max_iterations = 0;
  std::optional<SmoStep> watched;
  bool is_interrupted = false;

  // An interrupted solver stops as it would at its iteration limit, with a feasible β.
  void report(double violation) {
    is_interrupted = is_interrupted || (listener && !listener(violation));
    if (is_interrupted) max_iterations = iterations;
  }
};

// Both solvers need up-to-date gradients, and leave them up to date unless they are interrupted.
SolverStatus solve_by_smo(Variables& variables, SolverRun& run);
SolverStatus solve_linear(Variables& variables, SolverRun& run);

// A warm start for the linear kernel: moves β near the optimum, and leaves the gradients stale.
void warm_start_by_newton(Variables& variables, const RowMath& x, SolverRun& run);

// gradient −= Σ changeⱼ K(·, rowⱼ), for the variables listed in `stale`.
void update_gradients(Variables& variables, std::span<const size_t> stale,
                      const std::vector<double>& changes, const SolverRun& run);

// Solves the problem from any feasible β. It computes the initial gradients unless they are given.
SolverStatus solve(Variables& variables, SolverRun& run, bool has_gradients = false);

}  // namespace workings
