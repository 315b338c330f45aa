// The solver for large problems with a linear kernel. It keeps w = Σ βᵢxᵢ, so a gradient costs one
// dot product and no kernel rows are needed. Each sweep updates many working sets for one pass over
// the variables.
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/random.h"
#include "models/rows.h"
#include "models/svm/dual.h"

namespace workings {
namespace {

// Up to this size SMO is faster, although it makes a pass over the variables for every working set.
constexpr size_t max_smo_variables = 2000;

constexpr size_t max_newton_features = 500;
// Fetching a row this short from elsewhere in the table takes longer than its arithmetic.
constexpr size_t max_packed_features = 64;

class LinearSolver {
 public:
  LinearSolver(Variables& variables, SolverRun& run)
      : variables_(variables), run_(run), x_(run.features, rows_of(variables)), w_(x_.width()) {
    if (x_.width() <= max_packed_features) x_.pack(run.features);
    if (x_.width() <= max_newton_features && variables.size() >= 10 * x_.width())
      warm_start_by_newton(variables, x_, run);
    for (size_t v = 0; v < variables.size(); ++v) x_.add(w_.data(), variables[v].beta, v);
  }

  SolverStatus solve() {
    SolverStatus status = SolverStatus::converged;
    for (;;) {
      active_.resize(variables_.size());
      std::iota(active_.begin(), active_.end(), 0);
      const double violation = refresh();
      if (!(violation >= run_.tolerance) || status != SolverStatus::converged) return status;
      // The shrunk variables are checked again each time the KKT violation has fallen tenfold.
      status = optimize_to(std::max(run_.tolerance, violation / 10));
    }
  }

 private:
  void compute_gradient(size_t v) {
    variables_[v].gradient = variables_[v].linear_term - x_.dot(v, w_.data());
  }

  // Recomputes the active gradients and shrinks the active set. Returns the KKT violation.
  double refresh() {
    extremes_ = {};
    for (const size_t v : active_) {
      compute_gradient(v);
      include(variables_[v], extremes_);
    }
    if (run_.shrinking)
      std::erase_if(active_, [&](size_t v) { return can_shrink(variables_[v], extremes_); });
    run_.report(kkt_violation(extremes_));
    return kkt_violation(extremes_);
  }

  SolverStatus optimize_to(double target_violation) {
    do {
      if (active_.size() <= max_smo_variables) return finish_by_smo(target_violation);
      if (run_.iterations >= run_.max_iterations) return SolverStatus::iteration_limit;
      const size_t before = run_.iterations;
      sweep(0);
      sweep(1);
      if (run_.iterations == before) return SolverStatus::stalled;
    } while (refresh() >= target_violation);
    return SolverStatus::converged;
  }

  // Pairs the variables of I_up that have the largest gradients with those of I_low that have the
  // smallest.
  void sweep(uint32_t group) {
    std::vector<std::pair<double, size_t>> up;
    std::vector<std::pair<double, size_t>> down;
    for (const size_t v : active_) {
      const Variable& variable = variables_[v];
      if (variable.group != group) continue;
      if (variable.can_increase()) up.emplace_back(-variable.gradient, v);
      if (variable.can_decrease()) down.emplace_back(variable.gradient, v);
    }
    std::ranges::sort(up);
    std::ranges::sort(down);
    size_t pairs = 0;
    while (pairs < std::min(up.size(), down.size()) &&
           -up[pairs].first - down[pairs].first >= run_.tolerance / 2)
      ++pairs;
    // In sorted order each update would undo much of the last, and converge many times more slowly.
    Random random(0, Stream::batches, run_.iterations);
    random.shuffle(std::span(up).first(pairs));
    random.shuffle(std::span(down).first(pairs));
    for (size_t n = 0; n < pairs; ++n) update_pair(up[n].second, down[n].second);
  }

  void update_pair(size_t i, size_t j) {
    compute_gradient(i);
    compute_gradient(j);
    // Earlier updates in this sweep have changed w, which may have reversed this pair's direction.
    if (variables_[i].gradient < variables_[j].gradient) std::swap(i, j);
    if (!variables_[i].can_increase() || !variables_[j].can_decrease()) return;
    const std::array before{variables_[i], variables_[j]};
    const double step = update_working_set(variables_[i], variables_[j], x_.squared_distance(i, j));
    if (step == 0) return;
    x_.add(w_.data(), step, i);
    x_.add(w_.data(), -step, j);
    if (++run_.iterations == run_.watched_iteration) watch(before, {i, j});
  }

  void watch(const std::array<Variable, 2>& before, const std::array<size_t, 2>& pair) {
    SmoStep& seen = run_.watched.emplace(SmoStep{before});
    for (size_t a = 0; a < 2; ++a) {
      std::vector<double> own(x_.width());
      x_.add(own.data(), 1, pair[a]);
      seen.kernel[a] = {x_.dot(pair[0], own.data()), x_.dot(pair[1], own.data())};
      seen.after[a] = variables_[pair[a]];
      seen.after[a].gradient = seen.after[a].linear_term - x_.dot(pair[a], w_.data());
    }
  }

  SolverStatus finish_by_smo(double target_violation) {
    Variables active;
    for (const size_t v : active_) active.push_back(variables_[v]);
    const size_t before = run_.iterations;
    const double tolerance = std::exchange(run_.tolerance, target_violation);
    const SolverStatus status = solve_by_smo(active, run_);
    run_.tolerance = tolerance;
    for (size_t k = 0; k < active.size(); ++k) {
      x_.add(w_.data(), active[k].beta - variables_[active_[k]].beta, active_[k]);
      variables_[active_[k]].beta = active[k].beta;
    }
    return run_.iterations == before && status == SolverStatus::converged ? SolverStatus::stalled
                                                                          : status;
  }

  Variables& variables_;
  SolverRun& run_;
  RowMath x_;
  std::vector<double> w_;
  std::vector<size_t> active_;
  GroupExtremes extremes_;
};

}  // namespace

SolverStatus solve_linear(Variables& variables, SolverRun& run) {
  if (variables.size() <= max_smo_variables) return solve_by_smo(variables, run);
  return LinearSolver(variables, run).solve();
}

}  // namespace workings
