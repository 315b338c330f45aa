#pragma once

#include "models/svm/dual.h"
#include "models/svm/svm.h"

// Formulates each type of SVM as the dual problem, and converts the solution back.
namespace workings {

struct SvmSettings {
  SvmType type = SvmType::c_svc;
  KernelFunction kernel;
  double c = 1;
  double nu = 0.5;
  double epsilon = 0.1;
  double tolerance = 1e-3;
  double cache_mb = 400;
  bool shrinking = true;
  bool probability = false;
  // Whether Platt scaling uses the rows' weights. LIBSVM's does not, so its probabilities cancel
  // the class weights.
  bool weighted_platt = false;
  uint64_t seed = 0;
  std::optional<size_t> max_iterations;  // for each one-vs-one pair
  Device device = Device::cpu;
};

struct Point {
  Row row;
  double target;  // ±1, or the regression target
  double weight;  // positive; it multiplies C for this point
};

// One fitted decision function.
struct Solution {
  std::vector<double> coefficients;  // the dual coefficient β of each point
  double bias = 0;
  double objective = 0;
  double implied_parameter = 0;  // C for ν-SVC, ε for ν-SVR, and otherwise ν
  size_t bounded_vectors = 0;    // support vectors with α = C
  size_t iterations = 0;
  SolverStatus status = SolverStatus::converged;
  // The decision value of each point, which the solver's gradients give for nothing. They have its
  // rounding errors.
  std::vector<double> decisions;
};

// The solution of the same C-SVC or ε-SVR problem for another C.
struct WarmStart {
  const Solution& solution;
  double c;
};

// ν-SVC needs ν ≤ 2 × the smaller class's fraction of the weight.
bool is_feasible(std::span<const Point> points, const SvmSettings& settings);
Solution solve_problem(std::span<const Point> points, const SvmSettings& settings, SolverRun& run,
                       const std::optional<WarmStart>& start = {});

}  // namespace workings
