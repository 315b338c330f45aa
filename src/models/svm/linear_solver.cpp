// With a linear kernel, w = Σ βᵢxᵢ gives any gradient for the price of one dot product. So a sweep
// can move many pairs for the cost of one pass, and needs no kernel rows.
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/random.h"
#include "models/rows.h"
#include "models/svm/dual.h"

namespace workings {
namespace {

// Among so few, second-order selection repays its pass for each pair.
constexpr size_t few_variables = 2000;

constexpr size_t most_newton_features = 500;

Rows rows_of(const Variables& variables) {
  Rows rows;
  for (const Variable& variable : variables) rows.push_back(variable.row);
  return rows;
}

class Sweeper {
 public:
  Sweeper(Variables& variables, SolverRun& run)
      : variables_(variables), run_(run), x_(run.features, rows_of(variables)), w_(x_.width()) {
    if (x_.width() <= most_newton_features && variables.size() >= 10 * x_.width())
      approach_by_newton(variables, x_, run);
    for (size_t v = 0; v < variables.size(); ++v) x_.add(w_.data(), variables[v].beta, v);
  }

  Solved solve() {
    Solved solved = Solved::converged;
    for (;;) {
      active_.resize(variables_.size());
      std::iota(active_.begin(), active_.end(), 0);
      const double gap = refresh();
      if (!(gap >= run_.tolerance) || solved != Solved::converged) return solved;
      // Dropped variables are looked at again whenever the gap has narrowed tenfold.
      solved = narrow(std::max(run_.tolerance, gap / 10));
    }
  }

 private:
  void look_at(size_t v) { variables_[v].gradient = variables_[v].wish - x_.dot(v, w_.data()); }

  // Makes the active gradients, drops the settled variables, and gives the gap.
  double refresh() {
    extremes_ = {};
    for (const size_t v : active_) {
      look_at(v);
      include(variables_[v], extremes_);
    }
    if (run_.shrinking)
      std::erase_if(active_, [&](size_t v) { return is_settled(variables_[v], extremes_); });
    if (run_.listener) run_.listener(gap_of(extremes_));
    return gap_of(extremes_);
  }

  Solved narrow(double goal) {
    do {
      if (active_.size() <= few_variables) return polish(goal);
      if (run_.iterations >= run_.most_iterations) return Solved::iteration_limit;
      const size_t before = run_.iterations;
      sweep(0);
      sweep(1);
      if (run_.iterations == before) return Solved::stalled;
    } while (refresh() >= goal);
    return Solved::converged;
  }

  // Pairs the variables that most want to rise with those that most want to fall.
  void sweep(uint32_t group) {
    std::vector<std::pair<double, size_t>> rising;
    std::vector<std::pair<double, size_t>> falling;
    for (const size_t v : active_) {
      const Variable& variable = variables_[v];
      if (variable.group != group) continue;
      if (variable.may_rise()) rising.emplace_back(-variable.gradient, v);
      if (variable.may_fall()) falling.emplace_back(variable.gradient, v);
    }
    std::ranges::sort(rising);
    std::ranges::sort(falling);
    size_t pairs = 0;
    while (pairs < std::min(rising.size(), falling.size()) &&
           -rising[pairs].first - falling[pairs].first >= run_.tolerance / 2)
      ++pairs;
    // In a fixed order, each pair would undo much of the one before: it takes many times longer.
    Random random(0, Stream::batches, run_.iterations);
    random.shuffle(std::span(rising).first(pairs));
    random.shuffle(std::span(falling).first(pairs));
    for (size_t n = 0; n < pairs; ++n) move(rising[n].second, falling[n].second);
  }

  void move(size_t i, size_t j) {
    look_at(i);
    look_at(j);
    // The pairs before this one have moved w, and may have turned it round.
    if (variables_[i].gradient < variables_[j].gradient) std::swap(i, j);
    if (!variables_[i].may_rise() || !variables_[j].may_fall()) return;
    const std::array before{variables_[i], variables_[j]};
    const double step = move_pair(variables_[i], variables_[j], x_.squared_distance(i, j));
    if (step == 0) return;
    x_.add(w_.data(), step, i);
    x_.add(w_.data(), -step, j);
    if (++run_.iterations == run_.watched_iteration) watch(before, {i, j});
  }

  void watch(const std::array<Variable, 2>& before, const std::array<size_t, 2>& pair) {
    PairStep& seen = run_.watched.emplace(PairStep{before});
    for (size_t a = 0; a < 2; ++a) {
      std::vector<double> own(x_.width());
      x_.add(own.data(), 1, pair[a]);
      seen.kernel[a] = {x_.dot(pair[0], own.data()), x_.dot(pair[1], own.data())};
      seen.after[a] = variables_[pair[a]];
      seen.after[a].gradient = seen.after[a].wish - x_.dot(pair[a], w_.data());
    }
  }

  Solved polish(double goal) {
    Variables few;
    for (const size_t v : active_) few.push_back(variables_[v]);
    const size_t before = run_.iterations;
    const double tolerance = std::exchange(run_.tolerance, goal);
    const Solved solved = solve_by_pairs(few, run_);
    run_.tolerance = tolerance;
    for (size_t k = 0; k < few.size(); ++k) {
      x_.add(w_.data(), few[k].beta - variables_[active_[k]].beta, active_[k]);
      variables_[active_[k]].beta = few[k].beta;
    }
    return run_.iterations == before && solved == Solved::converged ? Solved::stalled : solved;
  }

  Variables& variables_;
  SolverRun& run_;
  RowMath x_;
  std::vector<double> w_;
  std::vector<size_t> active_;
  GroupExtremes extremes_;
};

}  // namespace

Solved solve_linear(Variables& variables, SolverRun& run) {
  if (variables.size() <= few_variables) return solve_by_pairs(variables, run);
  return Sweeper(variables, run).solve();
}

}  // namespace workings
