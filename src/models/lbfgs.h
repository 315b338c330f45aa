#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "base/function_ref.h"
#include "models/snapshot.h"

namespace workings {

// Limited-memory BFGS with a line search for the Wolfe conditions (Nocedal and Wright, ch. 7).
// It sees only a point and a function of it.
class Lbfgs {
 public:
  using Vector = std::vector<double>;
  // Gives the value at a point, and writes the gradient there.
  using Objective = FunctionRef<double(const Vector& point, Vector& gradient)>;

  Lbfgs(Vector start, Objective objective);
  // For `keep` to restore.
  explicit Lbfgs(size_t size) : point_(size), gradient_(size), value_(0) {}

  // Of its history and its other vectors, for this many parameters.
  static double bytes_needed(size_t size);
  void keep(Snapshot& snapshot);

  // Moves downhill once. False if no lower point can be found.
  bool step(Objective objective);

  // After the objective has changed a little. What was learnt of the curvature is kept.
  void evaluate_again(Objective objective) { value_ = objective(point_, gradient_); }

  const Vector& point() const { return point_; }
  const Vector& gradient() const { return gradient_; }
  double steepness() const {
    return std::abs(std::ranges::max(gradient_, {}, [](double g) { return std::abs(g); }));
  }
  double value() const { return value_; }
  // The last step was this length times this direction; the length is 0 if it failed.
  double last_length() const { return length_; }
  const Vector& last_direction() const { return direction_; }

 private:
  struct Pair {
    Vector s;  // a step
    Vector y;  // the change in gradient over it
    double rho;
  };

  Vector direction() const;
  bool search(Objective objective);

  Vector point_;
  Vector gradient_;
  double value_;
  std::deque<Pair> history_;
  Vector direction_;
  double length_ = 0;
};

}  // namespace workings
