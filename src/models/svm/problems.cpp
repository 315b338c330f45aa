#include "models/svm/problems.h"

#include <algorithm>
#include <cmath>

namespace workings {
namespace {

double weight_of(std::span<const Point> points, double sign = 0) {
  double sum = 0;
  for (const Point& point : points) sum += point.target * sign >= 0 ? point.weight : 0;
  return sum;
}

// β runs from 0 up to a positive bound, or down to a negative one.
Variable variable_for(const Point& point, double bound, double wish, bool grouped_by_sign) {
  return {point.row, grouped_by_sign && bound < 0 ? 1U : 0U, std::min(bound, 0.0),
          std::max(bound, 0.0), wish};
}

// Fills a group's first variables until their sizes add up to `total`.
void start_with(Variables& variables, uint32_t group, double total) {
  for (Variable& variable : variables) {
    if (variable.group != group) continue;
    const double size = std::min(total, variable.high - variable.low);
    variable.beta = variable.low < 0 ? -size : size;
    total -= size;
  }
}

Variables pose(std::span<const Point> points, const SvmSettings& settings) {
  const SvmType type = settings.type;
  const bool by_nu = type == SvmType::nu_svc || type == SvmType::nu_svr;
  const double c = type == SvmType::nu_svc || type == SvmType::one_class ? 1 : settings.c;
  Variables variables;
  if (is_regression(type)) {
    // A point has one variable for each edge of the tube.
    for (const double sign : {1, -1}) {
      for (const Point& point : points) {
        const double wish = by_nu ? point.target : point.target - sign * settings.epsilon;
        variables.push_back(variable_for(point, sign * c * point.weight, wish, by_nu));
      }
    }
  } else {
    for (const Point& point : points) {
      const double wish = type == SvmType::c_svc ? point.target : 0;
      variables.push_back(variable_for(point, point.target * c * point.weight, wish, by_nu));
    }
  }
  const double total = c * settings.nu * weight_of(points);
  if (type == SvmType::one_class) start_with(variables, 0, total);
  for (uint32_t group = 0; by_nu && group < 2; ++group) start_with(variables, group, total / 2);
  return variables;
}

double margin_of(const Variables& variables) {
  return (level_of(variables, 1) - level_of(variables, 0)) / 2;
}

}  // namespace

bool is_feasible(std::span<const Point> points, const SvmSettings& settings) {
  return settings.type != SvmType::nu_svc ||
         settings.nu * weight_of(points) / 2 <=
             std::min(weight_of(points, 1), weight_of(points, -1));
}

Solution solve_problem(std::span<const Point> points, const SvmSettings& settings, SolverRun& run) {
  Solution solution{std::vector<double>(points.size())};
  if (separates_classes(settings.type) &&
      std::min(weight_of(points, 1), weight_of(points, -1)) == 0) {
    solution.bias = points.empty() ? 0 : points[0].target;  // nothing speaks for the other class
    return solution;
  }
  Variables variables = pose(points, settings);
  run.iterations = 0;
  solution.ending = solve(variables, run);
  // Its scores will be divided by the margin, and so will their errors.
  constexpr double narrow = 0.1;
  if (settings.type == SvmType::nu_svc && solution.ending == Solved::converged &&
      margin_of(variables) < narrow) {
    run.tolerance = settings.tolerance * narrow;
    solution.ending = solve(variables, run);
    run.tolerance = settings.tolerance;
  }
  solution.iterations = run.iterations;
  solution.objective = objective_of(variables);
  solution.bias = level_of(variables, 0);
  for (size_t v = 0; v < variables.size(); ++v)
    solution.coefficients[v % points.size()] += variables[v].beta;
  for (size_t p = 0; p < points.size(); ++p) {
    solution.bounded +=
        std::abs(solution.coefficients[p]) >= variables[p].high - variables[p].low ? 1 : 0;
    solution.found +=
        std::abs(solution.coefficients[p]) / (settings.c * static_cast<double>(points.size()));
  }
  if (settings.type != SvmType::nu_svc && settings.type != SvmType::nu_svr) return solution;

  double margin = margin_of(variables);
  solution.bias += margin;
  solution.found = -margin;
  if (settings.type == SvmType::nu_svr) return solution;
  // Scaled to a margin of 1, it is the solution of C-SVC with C = 1 / margin.
  if (const double least = settings.tolerance * narrow; margin < least) {
    margin = least;  // so small a ν leaves overlapping classes none, and its sign is noise
    solution.ending = Solved::stalled;
  }
  for (double& coefficient : solution.coefficients) coefficient /= margin;
  solution.bias /= margin;
  solution.objective /= margin * margin;
  solution.found = 1 / margin;
  return solution;
}

}  // namespace workings
