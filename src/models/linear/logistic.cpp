#include "kernels/logistic.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.h"
#include "models/lbfgs.h"
#include "models/linear/linear.h"
#include "models/linear/moments.h"

namespace workings {
namespace {

using Vector = Lbfgs::Vector;

// The rows are summed in fixed chunks, so that the result does not depend on the number of threads.
constexpr size_t max_chunks = 16;
constexpr size_t min_chunk_work = 2'000'000;

// The mean cross-entropy plus the L2 penalty. L-BFGS works on the weights of standardized features,
// which makes the problem much better conditioned.
class LogisticObjective {
 public:
  LogisticObjective(const Examples& examples, const Rows& rows, const LinearPenalty& penalty,
                    bool has_bias)
      : x_(examples.features, rows),
        moments_(examples, rows, x_, has_bias && !penalty.bias_feature),
        has_bias_(has_bias),
        scores_(LinearModel::scores_for(examples.classes)),
        terms_(x_.width() + 1),
        l2_((1 - penalty.l1_ratio) / (penalty.c * moments_.total_weight)),
        l1_(penalty.l1_ratio / (penalty.c * moments_.total_weight)),
        bias_factor_(penalty.bias_feature ? 1 / *penalty.bias_feature : 0),
        row_weights_(moments_.row_weights) {
    for (const Row row : rows) labels_.push_back(examples.targets[row] - (scores_ == 1 ? 1 : 0));
    for (const double variance : moments_.variances)
      scales_.push_back(1 / std::sqrt(variance + 4 * (l2_ + l1_)));
    if (x_.is_sparse()) return;
    centre_.assign(moments_.means.begin(), moments_.means.end());
    centre_.resize(padded(x_.width()));
    panels_ = {examples.features, rows, centre_};
    labels_.resize(panels_.count() * kernels::Panels::width);
    row_weights_.resize(labels_.size());
  }

  size_t size() const { return scores_ * terms_; }

  // For each coordinate of L-BFGS. Empty if there is no L1 penalty.
  Vector l1_strengths() const {
    Vector strengths;
    for (size_t i = 0; l1_ > 0 && i < size(); ++i)
      strengths.push_back(l1_ * (i % terms_ + 1 < terms_ ? scales_[i % terms_] : bias_factor_));
    return strengths;
  }

  // The reverse of parameters_at.
  Vector point_of(const LinearModel& model) const {
    Vector point;
    for (size_t s = 0; s < scores_; ++s) {
      double bias = model.bias(s);
      for (size_t k = 0; k + 1 < terms_; ++k) {
        point.push_back(model.weights(s)[k] / scales_[k]);
        bias += model.weights(s)[k] * moments_.means[k];
      }
      point.push_back(has_bias_ ? bias : 0);
    }
    return point;
  }

  // Converts a point of L-BFGS into weights and biases for the features minus `centre`.
  Vector parameters_at(Vector point, std::span<const float> centre = {}) const {
    for (size_t s = 0; s < scores_; ++s) {
      double* own = &point[s * terms_];
      for (size_t k = 0; k + 1 < terms_; ++k) {
        own[k] *= scales_[k];
        own[terms_ - 1] -= own[k] * offset(k, centre);
      }
    }
    return point;
  }

  double operator()(const Vector& point, Vector& gradient) const {
    const Vector parameters = parameters_at(point, centre_);
    double objective =
        x_.is_sparse() ? sparse_loss(parameters, gradient) : dense_loss(parameters, gradient);
    for (size_t s = 0; s < scores_; ++s) {
      const double* weights = &parameters[s * terms_];
      double* own = &gradient[s * terms_];
      for (size_t k = 0; k + 1 < terms_; ++k) {
        objective += l2_ * weights[k] * weights[k] / 2;
        own[k] = scales_[k] * (own[k] + l2_ * weights[k] - own[terms_ - 1] * offset(k, centre_));
      }
      const double bias_weight = bias_factor_ * weights[terms_ - 1];
      objective += l2_ * bias_weight * bias_weight / 2;
      own[terms_ - 1] = has_bias_ ? own[terms_ - 1] + l2_ * bias_factor_ * bias_weight : 0;
    }
    return objective;
  }

 private:
  double offset(size_t k, std::span<const float> centre) const {
    return moments_.means[k] - (centre.empty() ? 0 : centre[k]);
  }

  double dense_loss(const Vector& parameters, Vector& gradient) const {
    const size_t work = labels_.size() * (size() + 20 * scores_);
    const size_t chunks = std::clamp<size_t>(std::bit_floor(work / min_chunk_work), 1, max_chunks);
    std::vector<Vector> parts(chunks, Vector(size() + 1));
    parallel_for(chunks, [&](size_t chunk) {
      parts[chunk].back() = kernels::logistic_loss(
          {panels_, labels_.data(), row_weights_.data(), parameters.data(), scores_},
          shard_range(panels_.count(), chunk, chunks), parts[chunk].data());
    });
    for (size_t chunk = 1; chunk < chunks; ++chunk)
      kernels::add_scaled(parts[0].data(), 1, parts[chunk]);
    std::copy_n(parts[0].begin(), size(), gradient.begin());
    return parts[0].back();
  }

  double sparse_loss(const Vector& parameters, Vector& gradient) const {
    std::ranges::fill(gradient, 0);
    double loss = 0;
    Vector z(scores_);
    for (size_t r = 0; r < x_.size(); ++r) {
      x_.dots(r, {parameters.data(), scores_, terms_}, z.data());
      for (size_t s = 0; s < scores_; ++s) z[s] += parameters[(s + 1) * terms_ - 1];
      const double largest = scores_ == 1 ? std::max(z[0], 0.0) : std::ranges::max(z);
      const double true_logit = labels_[r] < 0 ? 0 : z[static_cast<size_t>(labels_[r])];
      double sum = scores_ == 1 ? std::exp(-largest) : 0;
      for (double& score : z) sum += score = std::exp(score - largest);
      // The loss is log Σ exp(z) − z of the true class, and its derivative by z is p − y.
      loss += row_weights_[r] * (std::log(sum) + largest - true_logit);
      for (size_t s = 0; s < scores_; ++s) {
        const double error =
            row_weights_[r] * (z[s] / sum - (labels_[r] == static_cast<double>(s) ? 1 : 0));
        x_.add(&gradient[s * terms_], error, r);
        gradient[(s + 1) * terms_ - 1] += error;
      }
    }
    return loss;
  }

  RowMath x_;
  WeightedMoments moments_;
  bool has_bias_;
  size_t scores_;
  size_t terms_;
  double l2_;
  double l1_;
  double bias_factor_;  // from a bias to the weight that is regularized; 0 if none is
  Vector row_weights_;
  Vector labels_;
  Vector scales_;
  Buffer centre_;
  kernels::Panels panels_;
};

}  // namespace

LinearFit fit_logistic(const Examples& examples, const Rows& rows, const LinearPenalty& penalty,
                       const LinearSettings& settings, const LinearModel* start) {
  const auto& [tolerance, max_iterations, has_bias, listener, allows_for_rounding] = settings;
  const LogisticObjective objective(examples, rows, penalty, has_bias);
  require_memory(Lbfgs::bytes_needed(objective.size()));
  Lbfgs lbfgs(start != nullptr ? objective.point_of(*start) : Vector(objective.size()), objective,
              objective.l1_strengths());
  size_t iterations = 0;
  while (lbfgs.gradient_norm() > tolerance && iterations < max_iterations &&
         lbfgs.step(objective)) {
    ++iterations;
    const double fraction =
        std::clamp(std::log(lbfgs.gradient_norm()) / std::log(tolerance), 0.0, 1.0);
    if (!goes_on(listener, {.fraction = fraction})) break;
  }
  return {{LinearKind::logistic, feature_count(examples.features),
           objective.parameters_at(lbfgs.point())},
          iterations,
          iterations < max_iterations || lbfgs.gradient_norm() <= tolerance};
}

}  // namespace workings
