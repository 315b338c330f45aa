// With many rows and few features, pairs of coefficients are the wrong unknowns: the number of
// sweeps grows with the rows. Newton's method on w and the biases takes a few dozen passes at any
// size.
//
// It needs a smooth problem. So each β follows its row's shortfall r = wish − w·x − b, from its
// least to its most value as r crosses a narrow zone, and the zone is narrowed in stages.
#include <utility>

#include "models/cholesky.h"
#include "models/rows.h"
#include "models/svm/dual.h"

namespace workings {
namespace {

using Vector = std::vector<double>;

constexpr size_t most_steps_per_stage = 50;
constexpr size_t few_in_zone = 200;

class Newton {
 public:
  Newton(Variables& variables, const RowMath& x)
      : variables_(variables),
        x_(x),
        theta_(x.width() + 2),
        sums_(theta_.size()),
        changes_(x.size()) {
    for (size_t v = 0; v < x.size(); ++v) {
      shortfalls_.push_back(variables[v].wish);
      add_row(sums_, variables[v].beta, v);
    }
    goals_ = {sums_[x.width()], sums_[x.width() + 1]};
  }

  void solve(const SolverRun& run) {
    for (zone_ = std::max(gap_of(extremes_of(variables_)), run.tolerance);; zone_ /= 4) {
      settle(0.02);
      if (run.listener) run.listener(zone_);
      if (zone_ <= run.tolerance || in_zone_ <= few_in_zone) break;
    }
    settle(1e-9);
    restore_sums();
  }

 private:
  // A row is its features, then a 1 for its group's bias.
  void add_row(Vector& to, double factor, size_t v) const {
    if (factor == 0) return;
    x_.add(to.data(), factor, v);
    to[x_.width() + variables_[v].group] += factor;
  }

  double beta_at(const Variable& variable, double shortfall) const {
    const double middle = (variable.low + variable.high) / 2;
    return std::clamp(middle + (variable.high - variable.low) * shortfall / zone_, variable.low,
                      variable.high);
  }

  // At the optimum w = Σ βx, and each group's β keep their sum.
  Vector direction() {
    const size_t size = theta_.size();
    LowerTriangle system(size + 1, Vector(size + 1));
    Vector row(size);
    in_zone_ = 0;
    for (size_t v = 0; v < x_.size(); ++v) {
      Variable& variable = variables_[v];
      const double beta = beta_at(variable, shortfalls_[v]);
      add_row(sums_, beta - std::exchange(variable.beta, beta), v);
      if (!variable.may_rise() || !variable.may_fall()) continue;
      std::ranges::fill(row, 0);
      add_row(row, 1, v);
      add_outer_product(system, (variable.high - variable.low) / zone_, row);
      ++in_zone_;
    }
    for (size_t k = 0; k < size; ++k) {
      const bool is_weight = k < x_.width();
      if (is_weight || system[k][k] == 0) system[k][k] += 1;
      system[size][k] = sums_[k] - (is_weight ? theta_[k] : goals_[k - x_.width()]);
    }
    return solve_by_cholesky(std::move(system));
  }

  // The smooth objective's slope, this far along a direction. It only ever rises.
  double slope_at(const Vector& way, double length) const {
    double slope = goals_[0] * way[x_.width()] + goals_[1] * way[x_.width() + 1];
    for (size_t k = 0; k < x_.width(); ++k) slope += (theta_[k] + length * way[k]) * way[k];
    for (size_t v = 0; v < x_.size(); ++v)
      slope -= changes_[v] * beta_at(variables_[v], shortfalls_[v] - length * changes_[v]);
    return slope;
  }

  double length_along(const Vector& way) const {
    const double flat = std::abs(slope_at(way, 0)) / 4;
    double too_short = 0;
    double too_long = 0;
    double length = 1;
    for (int trial = 0; trial < 40; ++trial) {
      const double slope = slope_at(way, length);
      if (std::abs(slope) <= flat) break;
      (slope < 0 ? too_short : too_long) = length;
      length = too_long > 0 ? (too_short + too_long) / 2 : 2 * length;
    }
    return length;
  }

  // Until a step would move no shortfall by this share of the zone.
  void settle(double share) {
    for (size_t step = 0; step < most_steps_per_stage; ++step) {
      const Vector way = direction();
      double largest = 0;
      for (size_t v = 0; v < x_.size(); ++v) {
        changes_[v] = x_.dot(v, way.data()) + way[x_.width() + variables_[v].group];
        largest = std::max(largest, std::abs(changes_[v]));
      }
      if (!(largest > share * zone_)) return;
      const double length = length_along(way);
      kernels::add_scaled(theta_.data(), length, way);
      kernels::add_scaled(shortfalls_.data(), -length, changes_);
    }
  }

  // What rounding left of a group's sum goes to free variables if it can.
  void restore_sums() {
    std::array<double, 2> missing = goals_;
    for (const Variable& variable : variables_) missing[variable.group] -= variable.beta;
    for (const bool only_free : {true, false}) {
      for (Variable& variable : variables_) {
        double& own = missing[variable.group];
        const bool negligible = std::abs(own) < 1e-12 * (variable.high - variable.low);
        if (negligible || (only_free && !(variable.may_rise() && variable.may_fall()))) continue;
        const double beta = std::clamp(variable.beta + own, variable.low, variable.high);
        own -= beta - std::exchange(variable.beta, beta);
      }
    }
  }

  Variables& variables_;
  const RowMath& x_;
  Vector theta_;  // w, then a bias for each group
  Vector sums_;   // Σ β × row
  std::array<double, 2> goals_{};
  Vector shortfalls_;
  Vector changes_;  // of the scores, along the direction in hand
  double zone_ = 1;
  size_t in_zone_ = 0;
};

}  // namespace

void approach_by_newton(Variables& variables, const RowMath& x, const SolverRun& run) {
  Newton(variables, x).solve(run);
}

}  // namespace workings
