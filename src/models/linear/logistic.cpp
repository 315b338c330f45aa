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

// The rows are summed in fixed chunks, so that the threads do not change the result.
constexpr size_t most_chunks = 16;
constexpr size_t least_chunk_work = 2'000'000;

// The mean cross-entropy and the penalty. L-BFGS sees the weights of standardised features, for
// which the problem is far better conditioned.
class Risk {
 public:
  Risk(const Examples& examples, const Rows& rows, double c, bool has_bias)
      : x_(examples.features, rows),
        moments_(examples, rows, x_, has_bias),
        has_bias_(has_bias),
        scores_(LinearModel::scores_for(examples.classes)),
        terms_(x_.width() + 1),
        penalty_(1 / (c * moments_.total_weight)),
        shares_(moments_.shares) {
    for (const Row row : rows) labels_.push_back(examples.targets[row] - (scores_ == 1 ? 1 : 0));
    for (const double variance : moments_.variances)
      scales_.push_back(1 / std::sqrt(variance + 4 * penalty_));
    if (x_.is_sparse()) return;
    centre_.assign(moments_.means.begin(), moments_.means.end());
    centre_.resize(padded(x_.width()));
    panels_ = {examples.features, rows, centre_};
    labels_.resize(panels_.count() * kernels::Panels::width);
    shares_.resize(labels_.size());
  }

  size_t size() const { return scores_ * terms_; }

  // For features less `centre`.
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
    double risk =
        x_.is_sparse() ? sparse_loss(parameters, gradient) : dense_loss(parameters, gradient);
    for (size_t s = 0; s < scores_; ++s) {
      const double* weights = &parameters[s * terms_];
      double* own = &gradient[s * terms_];
      for (size_t k = 0; k + 1 < terms_; ++k) {
        risk += penalty_ * weights[k] * weights[k] / 2;
        own[k] =
            scales_[k] * (own[k] + penalty_ * weights[k] - own[terms_ - 1] * offset(k, centre_));
      }
      if (!has_bias_) own[terms_ - 1] = 0;
    }
    return risk;
  }

 private:
  double offset(size_t k, std::span<const float> centre) const {
    return moments_.means[k] - (centre.empty() ? 0 : centre[k]);
  }

  double dense_loss(const Vector& parameters, Vector& gradient) const {
    const size_t work = labels_.size() * (size() + 20 * scores_);
    const size_t chunks =
        std::clamp<size_t>(std::bit_floor(work / least_chunk_work), 1, most_chunks);
    std::vector<Vector> parts(chunks, Vector(size() + 1));
    parallel_for(chunks, [&](size_t chunk) {
      parts[chunk].back() = kernels::logistic_loss(
          {panels_, labels_.data(), shares_.data(), parameters.data(), scores_},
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
      const double labelled = labels_[r] < 0 ? 0 : z[static_cast<size_t>(labels_[r])];
      double sum = scores_ == 1 ? std::exp(-largest) : 0;
      for (double& score : z) sum += score = std::exp(score - largest);
      loss += shares_[r] * (std::log(sum) + largest - labelled);
      for (size_t s = 0; s < scores_; ++s) {
        const double error =
            shares_[r] * (z[s] / sum - (labels_[r] == static_cast<double>(s) ? 1 : 0));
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
  double penalty_;
  Vector shares_;
  Vector labels_;
  Vector scales_;
  Buffer centre_;
  kernels::Panels panels_;
};

}  // namespace

LinearFit fit_logistic(const Examples& examples, const Rows& rows, double c,
                       const LinearSettings& settings) {
  const auto& [tolerance, most_iterations, has_bias, listener, allows_for_rounding] = settings;
  const Risk risk(examples, rows, c, has_bias);
  require_memory(Lbfgs::bytes_needed(risk.size()));
  Lbfgs lbfgs(Vector(risk.size()), risk);
  size_t iterations = 0;
  while (lbfgs.steepness() > tolerance && iterations < most_iterations && lbfgs.step(risk)) {
    ++iterations;
    const double fraction = std::clamp(std::log(lbfgs.steepness()) / std::log(tolerance), 0.0, 1.0);
    if (!goes_on(listener, {.fraction = fraction})) break;
  }
  return {
      {LinearKind::logistic, feature_count(examples.features), risk.parameters_at(lbfgs.point())},
      iterations,
      iterations < most_iterations || lbfgs.steepness() <= tolerance};
}

}  // namespace workings
