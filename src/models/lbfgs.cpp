#include "models/lbfgs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/dot.h"

namespace workings {
namespace {

using Vector = Lbfgs::Vector;

constexpr size_t memory = 10;
constexpr int max_trials = 25;
constexpr double wolfe_c1 = 1e-4;
constexpr double wolfe_c2 = 0.9;

double dot(const Vector& a, const Vector& b) { return kernels::dot(a.data(), b.data(), a.size()); }

// to += factor × from
void add(Vector& to, double factor, const Vector& from) {
  kernels::add_scaled(to.data(), factor, from);
}

Vector difference(Vector a, const Vector& b) {
  add(a, -1, b);
  return a;
}

}  // namespace

Lbfgs::Lbfgs(Vector start, Objective objective, Vector l1)
    : point_(std::move(start)),
      gradient_(point_.size()),
      value_(objective(point_, gradient_)),
      l1_(std::move(l1)) {
  if (l1_.empty()) return;
  value_ += l1_penalty(point_);
  smooth_gradient_ = gradient_;
  find_subgradient();
}

double Lbfgs::bytes_needed(size_t size) {
  constexpr size_t other_vectors = 8;
  return static_cast<double>(size) * (2 * memory + other_vectors) * sizeof(double);
}

void Lbfgs::keep(Snapshot& snapshot) {
  snapshot.keep("lbfgs.point", point_);
  snapshot.keep("lbfgs.gradient", gradient_);
  snapshot.keep("lbfgs.value", value_);
  size_t pairs = history_.size();
  snapshot.keep("lbfgs.pairs", pairs);
  Snapshot::require(pairs <= memory);
  history_.resize(pairs, {point_, point_, 0});
  for (size_t i = 0; i < pairs; ++i) {
    snapshot.keep("lbfgs.s" + std::to_string(i), history_[i].s);
    snapshot.keep("lbfgs.y" + std::to_string(i), history_[i].y);
    snapshot.keep("lbfgs.rho" + std::to_string(i), history_[i].rho);
  }
}

bool Lbfgs::step(Objective objective) {
  if (line_search(objective)) return true;
  if (history_.empty()) return false;
  // The history can mislead, especially across a ReLU's kink, so retry with steepest descent.
  history_.clear();
  return line_search(objective);
}

// The two-loop recursion (algorithm 7.4), which gives −H∇f for the inverse hessian approximation H.
Vector Lbfgs::direction() const {
  Vector q = gradient_;
  std::array<double, memory> alpha{};
  for (size_t i = history_.size(); i-- > 0;) {
    alpha[i] = history_[i].rho * dot(history_[i].s, q);
    add(q, -alpha[i], history_[i].y);
  }
  const double scale = history_.empty()
                           ? 1 / std::max(1.0, std::sqrt(dot(q, q)))
                           : 1 / (history_.back().rho * dot(history_.back().y, history_.back().y));
  for (double& value : q) value *= scale;
  for (size_t i = 0; i < history_.size(); ++i) {
    add(q, alpha[i] - history_[i].rho * dot(history_[i].y, q), history_[i].s);
  }
  for (double& value : q) value = -value;
  return q;
}

// Looks for a step length t along the direction p that meets the Wolfe conditions
//   f(x + tp) < f(x) + c₁ t ∇f(x)·p  and  ∇f(x + tp)·p ≥ c₂ ∇f(x)·p.
// It doubles t until it is too long, and then bisects.
bool Lbfgs::line_search(Objective objective) {
  if (!l1_.empty()) return orthant_search(objective);
  direction_ = direction();
  length_ = 0;
  const double derivative = dot(gradient_, direction_);
  if (!(derivative < 0)) return false;
  Vector trial;
  Vector gradient(point_.size());
  double too_short = 0;
  double too_long = 0;
  double length = 1;
  for (int trials = 0; trials < max_trials; ++trials) {
    trial = point_;
    add(trial, length, direction_);
    const double value = objective(trial, gradient);
    if (!(value < value_ + wolfe_c1 * length * derivative)) {
      too_long = length;
    } else if (dot(gradient, direction_) < wolfe_c2 * derivative) {
      too_short = length;
    } else {
      remember(difference(trial, point_), difference(gradient, gradient_));
      point_ = std::move(trial);
      gradient_ = std::move(gradient);
      value_ = value;
      length_ = length;
      return true;
    }
    length = too_long > 0 ? (too_short + too_long) / 2 : 2 * length;
  }
  return false;
}

void Lbfgs::remember(Vector step, Vector gradient_change) {
  const double rho = 1 / dot(step, gradient_change);
  if (history_.size() == memory) history_.pop_front();
  history_.push_back({std::move(step), std::move(gradient_change), rho});
}

double Lbfgs::l1_penalty(const Vector& point) const {
  double sum = 0;
  for (size_t i = 0; i < point.size(); ++i) sum += l1_[i] * std::abs(point[i]);
  return sum;
}

void Lbfgs::find_subgradient() {
  for (size_t i = 0; i < point_.size(); ++i) {
    const double g = smooth_gradient_[i];
    gradient_[i] =
        g + (point_[i] != 0 ? std::copysign(l1_[i], point_[i]) : -std::clamp(g, -l1_[i], l1_[i]));
  }
}

// Halves the step until it lowers the value enough. A coordinate stops at zero instead of changing
// its sign, and leaves zero only downhill.
bool Lbfgs::orthant_search(Objective objective) {
  direction_ = direction();
  Vector gradient(point_.size());
  length_ = 1;
  for (int trials = 0; trials < 2 * max_trials; ++trials, length_ /= 2) {
    Vector trial = point_;
    add(trial, length_, direction_);
    for (size_t i = 0; i < trial.size(); ++i) {
      const double side = point_[i] != 0 ? point_[i] : -gradient_[i];
      if (l1_[i] > 0 && trial[i] * side <= 0) trial[i] = 0;
    }
    Vector step = difference(trial, point_);
    const double expected = dot(gradient_, step);
    const double value = objective(trial, gradient) + l1_penalty(trial);
    if (!(expected < 0 && value < value_ + wolfe_c1 * expected)) continue;
    // The curvature is wanted among the coordinates that move.
    Vector change = difference(gradient, smooth_gradient_);
    for (size_t i = 0; i < step.size(); ++i) change[i] *= step[i] != 0 ? 1 : 0;
    if (dot(step, change) > 0) remember(std::move(step), std::move(change));
    point_ = std::move(trial);
    smooth_gradient_ = std::move(gradient);
    value_ = value;
    find_subgradient();
    return true;
  }
  length_ = 0;
  return false;
}

}  // namespace workings
