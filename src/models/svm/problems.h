#pragma once

#include "models/svm/dual.h"
#include "models/svm/svm.h"

// How each type of SVM is posed to the solver, and read back.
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
  // LIBSVM does not, so its probabilities undo the classes' weights.
  bool weighs_sigmoids = false;
  uint64_t seed = 0;
  std::optional<size_t> most_iterations;  // of each duel
  Device device = Device::cpu;
};

struct Point {
  Row row;
  double target;  // ±1, or a regression's value
  double weight;  // more than 0; it multiplies the point's bound
};

// One fitted decision.
struct Solution {
  std::vector<double> coefficients;  // for each point
  double bias = 0;
  double objective = 0;
  double found = 0;  // what ν settled: C for classes, ε for regression; or for C, the equivalent ν
  size_t bounded = 0;
  size_t iterations = 0;
  Solved ending = Solved::converged;
};

// Whether both classes have enough weight for this ν.
bool is_feasible(std::span<const Point> points, const SvmSettings& settings);
Solution solve_problem(std::span<const Point> points, const SvmSettings& settings, SolverRun& run);

}  // namespace workings
