#include "models/trees/boosting_loss.h"

#include <algorithm>

#include "kernels/maths/regression_loss.h"
#include "models/trees/ensemble.h"

namespace workings {
namespace {

constexpr double min_probability = 1e-12;

}  // namespace

BoostingLoss::BoostingLoss(const Examples& examples, Rows own, LossFunction loss)
    : rows(std::move(own)), classes_(examples.classes), loss_(loss) {
  for (const Row row : rows) {
    targets_.push_back(examples.targets[row]);
    weights_.push_back(examples.weights.empty() ? 1 : examples.weights[row]);
  }
}

// A quantile, the mean target or its logarithm, or the logits of the class prior.
std::vector<double> BoostingLoss::best_constant() const {
  if (loss_.is_piecewise_linear()) return {best_step(all_rows(rows.size()))};
  const double total = std::reduce(weights_.begin(), weights_.end());
  std::vector<double> means(std::max<size_t>(1, classes_));
  for (size_t r = 0; r < rows.size(); ++r)
    means[classes_ == 0 ? 0 : label(r)] += weights_[r] * (classes_ == 0 ? targets_[r] : 1);
  const bool takes_logarithm = classes_ > 0 || loss_.link() == Link::log;
  for (double& mean : means)
    mean = takes_logarithm ? std::log(std::max(mean / total, min_probability)) : mean / total;
  return classes_ == 2 ? std::vector{means[1] - means[0]} : means;
}

void BoostingLoss::start_from(const std::vector<double>& base_scores) {
  for (const double value : base_scores) scores.emplace_back(rows.size(), value);
}

// Squared error has g = F − y and h = 1. Cross-entropy has g = p − y and h = p(1 − p).
void BoostingLoss::compute_gradients(Range range, std::vector<GradientPairs>& pairs) const {
  if (classes_ > 2) {
    return for_probabilities(range, [&](size_t r, std::span<const double> p) {
      for (size_t c = 0; c < classes_; ++c) pairs[c][r] = cross_entropy_pair(r, p[c], c);
    });
  }
  for (size_t r = range.begin; r < range.end; ++r) {
    if (classes_ == 2) {
      pairs[0][r] = cross_entropy_pair(r, 1 / (1 + std::exp(-scores[0][r])), 1);
    } else {
      const kernels::LossAt at = kernels::regression_loss(loss_, scores[0][r], targets_[r]);
      pairs[0][r] = {weights_[r] * at.gradient, weights_[r] * at.hessian};
    }
  }
}

double BoostingLoss::best_step(std::span<const Row> positions) const {
  std::vector<std::pair<double, double>> residuals;  // with their weights
  double total = 0;
  for (const Row r : positions) {
    residuals.emplace_back(targets_[r] - (scores.empty() ? 0 : scores[0][r]), weights_[r]);
    total += weights_[r];
  }
  std::ranges::sort(residuals);
  double left = total * (loss_.kind == Loss::quantile ? loss_.quantile : 0.5);
  size_t at = 0;
  while (at + 1 < residuals.size() && (left -= residuals[at].second) > 0) ++at;
  // If the weight is reached exactly, any step up to the next residual is as good.
  const bool is_tie = left == 0 && at + 1 < residuals.size();
  return std::midpoint(residuals[at].first, residuals[at + (is_tie ? 1 : 0)].first);
}

double BoostingLoss::mean_loss() const {
  double sum = 0;
  if (classes_ == 0) {
    for (size_t r = 0; r < rows.size(); ++r)
      sum += weights_[r] * kernels::regression_loss(loss_, scores[0][r], targets_[r]).value;
  } else {
    for_probabilities({0, rows.size()}, [&](size_t r, std::span<const double> p) {
      sum -= weights_[r] * std::log(std::max(p[label(r)], min_probability));
    });
  }
  return sum / std::reduce(weights_.begin(), weights_.end());
}

Predictions BoostingLoss::predictions() const {
  Predictions all{.probabilities = Matrix(rows.size(), classes_), .values = scores[0]};
  if (classes_ == 0) return all;
  for_probabilities({0, rows.size()}, [&](size_t r, std::span<const double> p) {
    std::ranges::copy(p, all.probabilities.view().row(r));
    all.values[r] = static_cast<double>(std::ranges::max_element(p) - p.begin());
  });
  return all;
}

// `p` is the row's predicted probability of class `c`.
GradientPair BoostingLoss::cross_entropy_pair(size_t r, double p, size_t c) const {
  return {weights_[r] * (p - static_cast<double>(label(r) == c)), weights_[r] * p * (1 - p)};
}

void BoostingLoss::for_probabilities(Range range,
                                     FunctionRef<void(size_t, std::span<const double>)> use) const {
  std::vector<double> logits(scores.size());
  std::vector<double> probabilities(classes_);
  for (size_t r = range.begin; r < range.end; ++r) {
    for (size_t s = 0; s < logits.size(); ++s) logits[s] = scores[s][r];
    to_probabilities(logits, probabilities);
    use(r, probabilities);
  }
}

}  // namespace workings
