// A warm start for the linear kernel with many rows and few features. The dual solver needs more
// sweeps as the rows grow, whereas Newton's method on the primal variables (w and the biases) takes
// a few dozen passes at any size.
//
// Newton's method needs a smooth loss, so the hinge is Huberized: each β goes linearly from its
// lower to its upper bound as the residual r = p − w·x − b crosses a narrow zone around 0. The zone
// is narrowed in stages.
#include <utility>

#include "models/cholesky.h"
#include "models/rows.h"
#include "models/svm/dual.h"

namespace workings {
namespace {

using Vector = std::vector<double>;

constexpr size_t max_steps_per_stage = 50;
constexpr size_t few_in_zone = 200;

class Newton {
 public:
  Newton(Variables& variables, const RowMath& x)
      : variables_(variables), x_(x), theta_(x.width() + 2), sums_(theta_.size()) {
    for (size_t v = 0; v < x.size(); ++v) {
      residuals_.push_back(variables[v].linear_term);
      add_row(sums_, variables[v].beta, v);
    }
    required_sums_ = {sums_[x.width()], sums_[x.width() + 1]};
  }

  void solve(SolverRun& run) {
    for (zone_ = std::max(kkt_violation(extremes_of(variables_)), run.tolerance);; zone_ /= 4) {
      minimize(0.02);
      run.report(zone_);
      if (zone_ <= run.tolerance || in_zone_ <= few_in_zone || run.is_interrupted) break;
    }
    minimize(1e-9);
    restore_sums();
  }

 private:
  // Adds a multiple of the augmented row: its features, then a 1 for its group's bias.
  void add_row(Vector& to, double factor, size_t v) const {
    if (factor == 0) return;
    x_.add(to.data(), factor, v);
    to[x_.width() + variables_[v].group] += factor;
  }

  double beta_at(const Variable& variable, double residual) const {
    const double middle = (variable.lower + variable.upper) / 2;
    return std::clamp(middle + (variable.upper - variable.lower) * residual / zone_, variable.lower,
                      variable.upper);
  }

  // Solves hessian × direction = −gradient. The gradient is 0 when w = Σ βx and each group's β have
  // their required sum.
  Vector newton_direction() {
    const size_t size = theta_.size();
    LowerTriangle hessian(size + 1, Vector(size + 1));
    Vector row(size);
    in_zone_ = 0;
    for (size_t v = 0; v < x_.size(); ++v) {
      Variable& variable = variables_[v];
      const double beta = beta_at(variable, residuals_[v]);
      add_row(sums_, beta - std::exchange(variable.beta, beta), v);
      if (!variable.is_free()) continue;
      std::ranges::fill(row, 0);
      add_row(row, 1, v);
      add_outer_product(hessian, (variable.upper - variable.lower) / zone_, row);
      ++in_zone_;
    }
    for (size_t k = 0; k < size; ++k) {
      const bool is_weight = k < x_.width();
      if (is_weight || hessian[k][k] == 0) hessian[k][k] += 1;
      hessian[size][k] = sums_[k] - (is_weight ? theta_[k] : required_sums_[k - x_.width()]);
    }
    return solve_by_cholesky(std::move(hessian));
  }

  // The directional derivative of the smoothed objective. It is convex, so this rises with
  // `length`.
  double derivative_at(const Vector& direction, double length) const {
    double derivative =
        required_sums_[0] * direction[x_.width()] + required_sums_[1] * direction[x_.width() + 1];
    for (size_t k = 0; k < x_.width(); ++k)
      derivative += (theta_[k] + length * direction[k]) * direction[k];
    for (size_t v = 0; v < x_.size(); ++v)
      derivative -= changes_[v] * beta_at(variables_[v], residuals_[v] - length * changes_[v]);
    return derivative;
  }

  double line_search(const Vector& direction) const {
    const double flat = std::abs(derivative_at(direction, 0)) / 4;
    double too_short = 0;
    double too_long = 0;
    double length = 1;
    for (int trial = 0; trial < 40; ++trial) {
      const double derivative = derivative_at(direction, length);
      if (std::abs(derivative) <= flat) break;
      (derivative < 0 ? too_short : too_long) = length;
      length = too_long > 0 ? (too_short + too_long) / 2 : 2 * length;
    }
    return length;
  }

  // Takes Newton steps until one would change no residual by more than this fraction of the zone.
  void minimize(double fraction) {
    for (size_t step = 0; step < max_steps_per_stage; ++step) {
      const Vector direction = newton_direction();
      changes_ = x_.all_dots(direction.data());
      double largest = 0;
      for (size_t v = 0; v < x_.size(); ++v) {
        changes_[v] += direction[x_.width() + variables_[v].group];
        largest = std::max(largest, std::abs(changes_[v]));
      }
      if (!(largest > fraction * zone_)) return;
      const double length = line_search(direction);
      kernels::add_scaled(theta_.data(), length, direction);
      kernels::add_scaled(residuals_.data(), -length, changes_);
    }
  }

  // Restores the equality constraints after rounding, preferably by adjusting free variables.
  void restore_sums() {
    std::array<double, 2> missing = required_sums_;
    for (const Variable& variable : variables_) missing[variable.group] -= variable.beta;
    for (const bool only_free : {true, false}) {
      for (Variable& variable : variables_) {
        double& own = missing[variable.group];
        const bool negligible = std::abs(own) < 1e-12 * (variable.upper - variable.lower);
        if (negligible || (only_free && !variable.is_free())) continue;
        const double beta = std::clamp(variable.beta + own, variable.lower, variable.upper);
        own -= beta - std::exchange(variable.beta, beta);
      }
    }
  }

  Variables& variables_;
  const RowMath& x_;
  Vector theta_;  // w, then a bias for each group
  Vector sums_;   // Σ β × row
  std::array<double, 2> required_sums_{};
  Vector residuals_;
  Vector changes_;  // in each row's score, per unit of the current direction
  double zone_ = 1;
  size_t in_zone_ = 0;
};

}  // namespace

void warm_start_by_newton(Variables& variables, const RowMath& x, SolverRun& run) {
  Newton(variables, x).solve(run);
}

}  // namespace workings
