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

}  // namespace

Lbfgs::Lbfgs(Vector start, Objective objective)
    : point_(std::move(start)), gradient_(point_.size()), value_(objective(point_, gradient_)) {}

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
      Pair pair{trial, gradient, 0};
      add(pair.s, -1, point_);
      add(pair.y, -1, gradient_);
      pair.rho = 1 / dot(pair.s, pair.y);
      if (history_.size() == memory) history_.pop_front();
      history_.push_back(std::move(pair));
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

}  // namespace workings
