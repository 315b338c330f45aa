#pragma once

#include <array>
#include <functional>
#include <optional>

#include "kernels/device.h"
#include "kernels/kernel_row.h"
#include "kernels/working_pair.h"
#include "models/rows.h"
#include "models/svm/row_cache.h"

// The problem that every kind of SVM comes down to. With β = αy:
//
//   maximise Σ wishᵢ βᵢ − ½ ΣΣ βᵢ βⱼ Kᵢⱼ,  with lowᵢ ≤ βᵢ ≤ highᵢ and each group's sum fixed.
//
// So a solver raises one β and lowers another of its group by the same amount.
namespace workings {

struct Variable {
  Row row = 0;
  uint32_t group = 0;  // the ν kinds have two
  double low = 0;
  double high = 0;
  double wish = 0;
  double beta = 0;
  double gradient = 0;  // wish − Σ βⱼ Kᵢⱼ

  bool may_rise() const { return beta < high; }
  bool may_fall() const { return beta > low; }
};

using Variables = std::vector<Variable>;
using GroupExtremes = std::array<kernels::Extremes, 2>;

inline void include(const Variable& variable, GroupExtremes& groups) {
  kernels::Extremes& group = groups[variable.group];
  if (variable.may_rise()) group.highest = std::max(group.highest, variable.gradient);
  if (variable.may_fall()) group.lowest = std::min(group.lowest, variable.gradient);
}
GroupExtremes extremes_of(std::span<const Variable> variables);
double largest_bound(std::span<const Variable> variables);
inline double gap_of(const GroupExtremes& groups) {
  return std::max(groups[0].gap(), groups[1].gap());
}

// At a bound, and pushed against it so hard that no pair could move it now.
inline bool is_settled(const Variable& variable, const GroupExtremes& groups) {
  const kernels::Extremes& group = groups[variable.group];
  if (!variable.may_fall()) return variable.gradient < group.lowest;
  return !variable.may_rise() && variable.gradient > group.highest;
}

// The best step for a pair within its bounds. Gives its length, or 0 if rounding undid it.
double move_pair(Variable& rising, Variable& falling, double curvature);

// The gradient that a group's free variables share at the optimum.
double level_of(std::span<const Variable> variables, uint32_t group);
// As LIBSVM reports it: the value to minimise.
double objective_of(std::span<const Variable> variables);

// One iteration, as the solver saw it. The first of the pair rises.
struct PairStep {
  std::array<Variable, 2> before;
  std::array<Variable, 2> after;
  std::array<std::array<double, 2>, 2> kernel{};
};

enum class Solved { converged, stalled, iteration_limit };
constexpr auto names_of(Solved) { return name_list("converged", "stalled", "iteration_limit"); }

// What a solver is given besides its variables, and what it reports.
struct SolverRun {
  const Features& features;
  KernelFunction kernel;
  CacheMemory& cache;
  double tolerance = 1e-3;
  bool shrinking = true;
  bool threaded = false;
  std::function<void(double gap)> listener;  // may throw, to cancel
  size_t watched_iteration = 0;              // from 1
  std::optional<size_t> iteration_limit;     // in place of one that suits the problem's size
  Device device = Device::cpu;               // of the kernel values

  size_t iterations = 0;
  size_t most_iterations = 0;
  std::optional<PairStep> watched;
};

// Each of these needs gradients that are up to date, and leaves them so.
Solved solve_by_pairs(Variables& variables, SolverRun& run);
Solved solve_linear(Variables& variables, SolverRun& run);

// For a linear kernel: brings the variables near the optimum, and leaves their gradients stale.
void approach_by_newton(Variables& variables, const RowMath& x, const SolverRun& run);

// gradient −= Σ changeⱼ K(·, rowⱼ), for the variables listed in `stale`.
void update_gradients(Variables& variables, std::span<const size_t> stale,
                      const std::vector<double>& changes, const SolverRun& run);

// From any start within the bounds, whatever the gradients hold.
Solved solve(Variables& variables, SolverRun& run);

}  // namespace workings
