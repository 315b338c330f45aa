#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "base/function_ref.h"
#include "models/snapshot.h"

namespace workings {

// Limited-memory BFGS with a Wolfe line search (Nocedal and Wright, chapter 7).
class Lbfgs {
 public:
  using Vector = std::vector<double>;
  // Returns the function's value at a point, and writes its gradient.
  using Objective = FunctionRef<double(const Vector& point, Vector& gradient)>;

  // With `l1`, it minimizes the objective plus Σ l1ᵢ |xᵢ|, by the orthant-wise method OWL-QN
  // (Andrew and Gao, 2007). Its gradient is then the smallest subgradient of that sum.
  Lbfgs(Vector start, Objective objective, Vector l1 = {});
  // An empty state, for `keep` to restore from a checkpoint.
  explicit Lbfgs(size_t size) : point_(size), gradient_(size), value_(0) {}

  // The memory that it needs for this many parameters.
  static double bytes_needed(size_t size);
  void keep(Snapshot& snapshot);

  // Takes one step. Returns false if the line search finds no lower point.
  bool step(Objective objective);

  // Call this after the objective has changed slightly. The curvature history is kept.
  void evaluate_again(Objective objective) { value_ = objective(point_, gradient_); }

  const Vector& point() const { return point_; }
  const Vector& gradient() const { return gradient_; }
  // The infinity norm.
  double gradient_norm() const {
    return std::abs(std::ranges::max(gradient_, {}, [](double g) { return std::abs(g); }));
  }
  double value() const { return value_; }
  // The last step was this length times this direction; the length is 0 if it failed.
  double last_length() const { return length_; }
  const Vector& last_direction() const { return direction_; }

 private:
  struct Pair {
    Vector s;    // a step
    Vector y;    // the change in gradient over that step
    double rho;  // 1 / s·y
  };

  Vector direction() const;
  bool line_search(Objective objective);
  bool orthant_search(Objective objective);
  void remember(Vector step, Vector gradient_change);
  double l1_penalty(const Vector& point) const;
  void find_subgradient();

  Vector point_;
  Vector gradient_;
  double value_;
  std::deque<Pair> history_;
  Vector direction_;
  double length_ = 0;
  Vector l1_;
  Vector smooth_gradient_;  // of the objective alone, if there is an L1 penalty
};

}  // namespace workings
