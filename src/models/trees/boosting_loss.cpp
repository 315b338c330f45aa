#include "models/trees/boosting_loss.h"

#include <algorithm>

#include "base/parallel.h"
#include "kernels/maths/regression_loss.h"
#include "models/trees/ensemble.h"

namespace workings {
namespace {

constexpr double min_probability = 1e-12;
constexpr size_t block_rows = kernels::GradientBlock::max_rows;

}  // namespace

BoostingLoss::BoostingLoss(const Examples& examples, Rows own, LossFunction loss)
    : rows(std::move(own)),
      classes_(examples.classes),
      loss_(loss),
      targets_(padded(rows.size())),
      weights_(targets_.size()),
      normalizers_(classes_ > 0 ? targets_.size() : 0) {
  for (size_t r = 0; r < rows.size(); ++r) {
    targets_[r] = examples.targets[rows[r]];
    weights_[r] = examples.weights.empty() ? 1 : examples.weights[rows[r]];
  }
}

double BoostingLoss::total_weight() const {
  return std::transform_reduce(weights_.begin(), weights_.end(), 0.0, std::plus(),
                               [](double weight) { return weight; });
}

void BoostingLoss::for_each_block(FunctionRef<void(size_t, Range)> work) const {
  const size_t blocks = divide_up(rows.size(), block_rows);
  const size_t threads = std::min(thread_count(), divide_up(blocks * scores.size(), 4));
  parallel_for(threads, [&](size_t thread) {
    const Range own = shard_range(blocks, thread, threads);
    for (size_t b = own.begin; b < own.end; ++b)
      work(b, {b * block_rows, std::min(rows.size(), (b + 1) * block_rows)});
  });
}

// A quantile, the mean target or its logarithm, or the logits of the class prior.
std::vector<double> BoostingLoss::best_constant() const {
  if (loss_.is_piecewise_linear()) return {best_step(all_rows(rows.size()))};
  const double total = total_weight();
  std::vector<double> means(std::max<size_t>(1, classes_));
  for (size_t r = 0; r < rows.size(); ++r)
    means[classes_ == 0 ? 0 : label(r)] += weights_[r] * (classes_ == 0 ? targets_[r] : 1);
  const bool takes_logarithm = classes_ > 0 || loss_.link() == Link::log;
  for (double& mean : means)
    mean = takes_logarithm ? std::log(std::max(mean / total, min_probability)) : mean / total;
  return classes_ == 2 ? std::vector{means[1] - means[0]} : means;
}

void BoostingLoss::start_from(const std::vector<double>& base_scores) {
  for (const double value : base_scores) scores.emplace_back(targets_.size(), value);
  normalize();
}

void BoostingLoss::normalize() {
  if (classes_ == 0) return;
  std::vector<const double*> logits;
  for (const std::vector<double>& own : scores) logits.push_back(own.data());
  for_each_block([&](size_t, Range range) {
    kernels::log_sum_exp(logits, {range.begin, padded(range.end)}, normalizers_.data());
  });
}

// Squared error has g = F − y and h = 1. Cross-entropy has g = p − y and h = p(1 − p).
void BoostingLoss::compute_gradients(size_t output, Range range,
                                     kernels::GradientBlock& block) const {
  if (classes_ > 0) {
    return kernels::cross_entropy_pairs(
        {scores[output].data(), normalizers_.data(), targets_.data(), weights_.data()}, range,
        classes_ == 2 ? 1 : output, block);
  }
  for (size_t k = 0, r = range.begin; k < padded(range.size()); ++k, ++r) {
    const kernels::LossAt at = r < range.end
                                   ? kernels::regression_loss(loss_, scores[0][r], targets_[r])
                                   : kernels::LossAt{};
    block.gradients[k] = weights_[r] * at.gradient;
    block.hessians[k] = weights_[r] * at.hessian;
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
  const auto loss_of = [&](size_t r) {
    if (classes_ == 0) return kernels::regression_loss(loss_, scores[0][r], targets_[r]).value;
    const double logit = classes_ == 2 ? targets_[r] * scores[0][r] : scores[label(r)][r];
    return std::min(normalizers_[r] - logit, -std::log(min_probability));
  };
  std::vector<double> sums(divide_up(rows.size(), block_rows));
  for_each_block([&](size_t block, Range range) {
    double sum = 0;
    for (size_t r = range.begin; r < range.end; ++r) sum += weights_[r] * loss_of(r);
    sums[block] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / total_weight();
}

Predictions BoostingLoss::predictions() const {
  Predictions all{.probabilities = Matrix(rows.size(), classes_), .values = scores[0]};
  all.values.resize(rows.size());
  std::vector<double> logits(scores.size());
  std::vector<double> p(classes_);
  for (size_t r = 0; classes_ > 0 && r < rows.size(); ++r) {
    for (size_t s = 0; s < logits.size(); ++s) logits[s] = scores[s][r];
    to_probabilities(logits, p);
    std::ranges::copy(p, all.probabilities.view().row(r));
    all.values[r] = static_cast<double>(std::ranges::max_element(p) - p.begin());
  }
  return all;
}

}  // namespace workings
