#include <algorithm>
#include <cmath>

#include "kernels/maths/regression_loss.h"
#include "models/lbfgs.h"
#include "models/linear/linear.h"
#include "models/linear/moments.h"

namespace workings {
namespace {

using Vector = Lbfgs::Vector;

// L-BFGS works on the weights of standardized features, and on an output and a loss of about 1.
class GeneralizedObjective {
 public:
  GeneralizedObjective(const Examples& examples, const Rows& rows, LossFunction loss, double l2,
                       bool has_bias)
      : x_(examples.features, rows),
        moments_(examples, rows, x_, has_bias),
        loss_(loss),
        l2_(l2),
        has_bias_(has_bias) {
    for (const Row row : rows) targets_.push_back(examples.targets[row]);
    const double mean =
        std::inner_product(targets_.begin(), targets_.end(), moments_.row_weights.begin(), 0.0);
    if (loss.is_piecewise_linear()) {
      double deviation = 0;
      for (size_t r = 0; r < x_.size(); ++r)
        deviation += moments_.row_weights[r] * std::abs(targets_[r] - mean);
      output_unit_ = loss_unit_ = deviation > 0 ? deviation : 1;
    } else if (loss.kind == Loss::poisson) {
      loss_unit_ = mean;
    }
    if (has_bias) first_bias_ = loss.link() == Link::log ? std::log(mean) : mean;
    for (const double variance : moments_.variances) {
      const double curvature = variance + l2 * output_unit_ * output_unit_ / loss_unit_;
      scales_.push_back(variance > 0 ? output_unit_ / std::sqrt(curvature) : 0);
    }
  }

  size_t size() const { return x_.width() + 1; }

  // The weights and the bias.
  Vector parameters_at(Vector point) const {
    point.back() = first_bias_ + output_unit_ * point.back();
    for (size_t k = 0; k < x_.width(); ++k) {
      point[k] *= scales_[k];
      point.back() -= point[k] * moments_.means[k];
    }
    return point;
  }

  double operator()(const Vector& point, Vector& gradient) const {
    const Vector parameters = parameters_at(point);
    std::ranges::fill(gradient, 0);
    double objective = 0;
    for (size_t r = 0; r < x_.size(); ++r) {
      const kernels::LossAt at = loss_at(x_.dot(r, parameters.data()) + parameters.back(), r);
      objective += moments_.row_weights[r] * at.value;
      x_.add(gradient.data(), moments_.row_weights[r] * at.gradient, r);
      gradient.back() += moments_.row_weights[r] * at.gradient;
    }
    for (size_t k = 0; k < x_.width(); ++k) {
      objective += l2_ * parameters[k] * parameters[k] / 2;
      gradient[k] = (gradient[k] + l2_ * parameters[k] - gradient.back() * moments_.means[k]) *
                    scales_[k] / loss_unit_;
    }
    gradient.back() *= has_bias_ ? output_unit_ / loss_unit_ : 0;
    return objective / loss_unit_;
  }

  // A piecewise-linear loss has its corner replaced by a parabola of this half-width, as in
  // Huber's loss, so that it has a gradient everywhere.
  double rounding = 0;

 private:
  kernels::LossAt loss_at(double output, size_t r) const {
    const double error = output - targets_[r];
    const double width = rounding * output_unit_;
    if (!(std::abs(error) < width)) return kernels::regression_loss(loss_, output, targets_[r]);
    const double above = kernels::regression_loss(loss_, 1, 0).gradient;
    const double below = kernels::regression_loss(loss_, -1, 0).gradient;
    const double bend = (above - below) / (2 * width);
    return {(above + below) / 2 * error + bend * (error * error + width * width) / 2,
            (above + below) / 2 + bend * error, bend};
  }

  RowMath x_;
  WeightedMoments moments_;
  LossFunction loss_;
  double l2_;
  bool has_bias_;
  Vector targets_;
  Vector scales_;
  double first_bias_ = 0;
  double output_unit_ = 1;
  double loss_unit_ = 1;
};

}  // namespace

LinearFit fit_generalized(const Examples& examples, const Rows& rows, LossFunction loss, double l2,
                          const LinearSettings& settings) {
  GeneralizedObjective objective(examples, rows, loss, l2, settings.has_bias);
  require_memory(Lbfgs::bytes_needed(objective.size()));
  // Each narrower corner starts from the last one's solution.
  const Vector roundings =
      loss.is_piecewise_linear() ? Vector{0.1, 0.01, 0.001, 0.0001} : Vector{0};
  Vector point(objective.size());
  size_t iterations = 0;
  bool is_wanted = true;
  for (const double rounding : roundings) {
    objective.rounding = rounding;
    // With a sharp corner the gradient hardly falls, long after the loss has settled.
    const size_t end = rounding > 0 ? std::min(settings.max_iterations, iterations + 500)
                                    : settings.max_iterations;
    Lbfgs lbfgs(point, objective);
    while (is_wanted && lbfgs.gradient_norm() > settings.tolerance && iterations < end &&
           lbfgs.step(objective)) {
      ++iterations;
      const double fraction = std::log(lbfgs.gradient_norm()) / std::log(settings.tolerance);
      is_wanted = goes_on(settings.listener, {.fraction = std::clamp(fraction, 0.0, 1.0)});
    }
    point = lbfgs.point();
  }
  return {{LinearKind::linear, feature_count(examples.features), objective.parameters_at(point)},
          iterations,
          iterations < settings.max_iterations};
}

}  // namespace workings
