#include "models/svm/problems.h"

#include <algorithm>
#include <cmath>

namespace workings {
namespace {

// The total weight of the points whose target has this sign, or of all of them.
double weight_of(std::span<const Point> points, double sign = 0) {
  double sum = 0;
  for (const Point& point : points) sum += point.target * sign >= 0 ? point.weight : 0;
  return sum;
}

// β lies between 0 and `bound`, which may be negative.
Variable variable_for(const Point& point, double bound, double linear_term, bool grouped_by_sign) {
  return {point.row, grouped_by_sign && bound < 0 ? 1U : 0U, std::min(bound, 0.0),
          std::max(bound, 0.0), linear_term};
}

// A feasible start: sets a group's first variables to their bounds, until Σ|β| equals `total`.
void start_with(Variables& variables, uint32_t group, double total) {
  for (Variable& variable : variables) {
    if (variable.group != group) continue;
    const double size = std::min(total, variable.upper - variable.lower);
    variable.beta = variable.lower < 0 ? -size : size;
    total -= size;
  }
}

// With w a point's weight and α = |β|:
//
//   type       linear term   bounds        constraints
//   C-SVC      y             0 ≤ α ≤ Cw    Σβ = 0
//   ν-SVC      0             0 ≤ α ≤ w     Σβ = 0, Σα = νΣw
//   one-class  0             0 ≤ α ≤ w     Σα = νΣw
//   ε-SVR      y ∓ ε         0 ≤ α ≤ Cw    Σβ = 0
//   ν-SVR      y             0 ≤ α ≤ Cw    Σβ = 0, Σα = CνΣw
Variables make_dual(std::span<const Point> points, const SvmSettings& settings) {
  const SvmType type = settings.type;
  const bool by_nu = type == SvmType::nu_svc || type == SvmType::nu_svr;
  const double c = type == SvmType::nu_svc || type == SvmType::one_class ? 1 : settings.c;
  Variables variables;
  variables.reserve((is_regression(type) ? 2 : 1) * points.size());
  if (is_regression(type)) {
    // Each point has two variables, α and α*, one for each edge of the ε-tube.
    for (const double sign : {1, -1}) {
      for (const Point& point : points) {
        const double linear_term = by_nu ? point.target : point.target - sign * settings.epsilon;
        variables.push_back(variable_for(point, sign * c * point.weight, linear_term, by_nu));
      }
    }
  } else {
    for (const Point& point : points) {
      const double linear_term = type == SvmType::c_svc ? point.target : 0;
      variables.push_back(variable_for(point, point.target * c * point.weight, linear_term, by_nu));
    }
  }
  const double total = c * settings.nu * weight_of(points);
  if (type == SvmType::one_class) start_with(variables, 0, total);
  for (uint32_t group = 0; by_nu && group < 2; ++group) start_with(variables, group, total / 2);
  return variables;
}

// What to multiply the earlier β by. The ratio of the two values of C keeps a variable at its bound
// (DeCoste and Wagstaff, 2000). But if few are bounded, a larger C hardly changes the solution.
// This takes whichever gives the better objective, s × pᵀβ − ½ s² × βᵀKβ.
double scale_for(const Solution& earlier, double ratio) {
  double quadratic = 0;
  for (size_t p = 0; p < earlier.coefficients.size(); ++p)
    quadratic += earlier.coefficients[p] * (earlier.decisions[p] - earlier.bias);
  const double linear = quadratic / 2 - earlier.objective;
  return ratio < 1 || linear > quadratic * (1 + ratio) / 2 ? ratio : 1;
}

// The gradient is linear in β, so a warm start computes no kernel values.
void start_from(Variables& variables, const Solution& earlier, double scale) {
  constexpr double rounding = 1e-12;
  for (size_t v = 0; v < variables.size(); ++v) {
    Variable& variable = variables[v];
    const size_t p = v % earlier.coefficients.size();
    const double beta = scale * earlier.coefficients[p];
    const bool is_bounded = std::abs(beta) >= (variable.upper - variable.lower) * (1 - rounding);
    variable.beta = std::clamp(is_bounded ? 2 * beta : beta, variable.lower, variable.upper);
    variable.gradient = variable.linear_term - scale * (earlier.decisions[p] - earlier.bias);
  }
}

// LIBSVM's r: the margin of ν-SVC, or −ε for ν-SVR.
double margin_of(const Variables& variables) {
  return (calculate_rho(variables, 0) - calculate_rho(variables, 1)) / 2;
}

}  // namespace

bool is_feasible(std::span<const Point> points, const SvmSettings& settings) {
  return settings.type != SvmType::nu_svc ||
         settings.nu * weight_of(points) / 2 <=
             std::min(weight_of(points, 1), weight_of(points, -1));
}

Solution solve_problem(std::span<const Point> points, const SvmSettings& settings, SolverRun& run,
                       const std::optional<WarmStart>& start) {
  Solution solution{std::vector<double>(points.size())};
  if (separates_classes(settings.type) &&
      std::min(weight_of(points, 1), weight_of(points, -1)) == 0) {
    solution.bias = points.empty() ? 0 : points[0].target;  // only one class has any weight
    solution.decisions.assign(points.size(), solution.bias);
    return solution;
  }
  Variables variables = make_dual(points, settings);
  run.iterations = 0;
  if (start)
    start_from(variables, start->solution, scale_for(start->solution, settings.c / start->c));
  // The earlier gradients may have been only as precise as floats.
  solution.status = solve(
      variables, run, start && !needs_double(run.kernel, largest_bound(variables), run.tolerance));
  // ν-SVC's solution is divided by the margin, so a narrow one needs a tighter tolerance.
  constexpr double narrow = 0.1;
  if (settings.type == SvmType::nu_svc && solution.status == SolverStatus::converged &&
      margin_of(variables) < narrow) {
    run.tolerance = settings.tolerance * narrow;
    solution.status = solve(variables, run);
    run.tolerance = settings.tolerance;
  }
  solution.iterations = run.iterations;
  solution.objective = objective_of(variables);
  solution.bias = -calculate_rho(variables, 0);
  const bool has_margin = settings.type == SvmType::nu_svc || settings.type == SvmType::nu_svr;
  double margin = has_margin ? margin_of(variables) : 0;
  solution.bias += margin;
  solution.decisions.resize(points.size());
  for (size_t p = 0; p < points.size(); ++p) {
    for (size_t v = p; v < variables.size(); v += points.size())
      solution.coefficients[p] += variables[v].beta;
    solution.decisions[p] = variables[p].linear_term - variables[p].gradient + solution.bias;
    solution.bounded_vectors +=
        std::abs(solution.coefficients[p]) >= variables[p].upper - variables[p].lower ? 1 : 0;
    solution.implied_parameter +=
        std::abs(solution.coefficients[p]) / (settings.c * static_cast<double>(points.size()));
  }
  if (!has_margin) return solution;

  solution.implied_parameter = -margin;
  if (settings.type == SvmType::nu_svr) return solution;
  // Scaled to a margin of 1, it is the solution of C-SVC with C = 1 / margin.
  if (const double min_margin = settings.tolerance * narrow; margin < min_margin) {
    margin = min_margin;  // with overlapping classes, a small ν leaves a margin that is only noise
    solution.status = std::max(solution.status, SolverStatus::stalled);
  }
  for (double& coefficient : solution.coefficients) coefficient /= margin;
  for (double& decision : solution.decisions) decision /= margin;
  solution.bias /= margin;
  solution.objective /= margin * margin;
  solution.implied_parameter = 1 / margin;
  return solution;
}

}  // namespace workings
