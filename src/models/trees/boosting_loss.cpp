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

BoostingLoss::BoostingLoss(const Examples& examples, const Rows& own, LossFunction loss)
    : rows(own),
      examples_(examples),
      classes_(examples.classes),
      loss_(loss),
      normalizers_(classes_ > 2 ? padded(rows.size()) : 0) {
  for (size_t r = 0; r < rows.size(); ++r) total_weight_ += weight(r);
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
  std::vector<double> means(std::max<size_t>(1, classes_));
  for (size_t r = 0; r < rows.size(); ++r)
    means[classes_ == 0 ? 0 : label(r)] += weight(r) * (classes_ == 0 ? target(r) : 1);
  const bool takes_logarithm = classes_ > 0 || loss_.link() == Link::log;
  for (double& mean : means)
    mean = takes_logarithm ? std::log(std::max(mean / total_weight_, min_probability))
                           : mean / total_weight_;
  return classes_ == 2 ? std::vector{means[1] - means[0]} : means;
}

void BoostingLoss::start_from(const std::vector<double>& base_scores) {
  for (const double value : base_scores) scores.emplace_back(padded(rows.size()), value);
  normalize();
}

void BoostingLoss::normalize() {
  if (classes_ <= 2) return;
  std::vector<const double*> logits;
  for (const std::vector<double>& own : scores) logits.push_back(own.data());
  for_each_block([&](size_t, Range range) {
    kernels::log_sum_exp(logits, range, &normalizers_[range.begin]);
  });
}

const double* BoostingLoss::normalizers_of(Range range, BlockValues& scratch) const {
  if (classes_ > 2) return &normalizers_[range.begin];
  if (classes_ == 2) kernels::log_sum_exp(std::array{scores[0].data()}, range, scratch.data());
  return scratch.data();
}

// Squared error has g = F − y and h = 1. Cross-entropy has g = p − y and h = p(1 − p).
void BoostingLoss::compute_gradients(size_t output, Range range,
                                     kernels::GradientBlock& block) const {
  const size_t count = range.size();
  BlockValues targets;
  BlockValues weights;
  for (size_t k = 0; k < count; ++k) targets[k] = target(range.begin + k);
  for (size_t k = 0; k < count; ++k) weights[k] = weight(range.begin + k);
  const double* own = &scores[output][range.begin];
  for (size_t k = count; k < padded(count); ++k)
    targets[k] = weights[k] = block.gradients[k] = block.hessians[k] = 0;
  if (classes_ > 0) {
    BlockValues scratch;
    return kernels::cross_entropy_pairs(
        {own, normalizers_of(range, scratch), targets.data(), weights.data(), count},
        classes_ == 2 ? 1 : output, block);
  }
  for (size_t k = 0; k < count; ++k) {
    const kernels::LossAt at = kernels::regression_loss(loss_, own[k], targets[k]);
    block.gradients[k] = weights[k] * at.gradient;
    block.hessians[k] = weights[k] * at.hessian;
  }
}

double BoostingLoss::best_step(std::span<const Row> positions) const {
  std::vector<std::pair<double, double>> residuals;  // with their weights
  double total = 0;
  for (const Row r : positions) {
    residuals.emplace_back(target(r) - (scores.empty() ? 0 : scores[0][r]), weight(r));
    total += weight(r);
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
  const auto loss_of = [&](size_t r, const double* normalizer) {
    if (classes_ == 0) return kernels::regression_loss(loss_, scores[0][r], target(r)).value;
    const double logit = classes_ == 2 ? target(r) * scores[0][r] : scores[label(r)][r];
    return std::min(*normalizer - logit, -std::log(min_probability));
  };
  std::vector<double> sums(divide_up(rows.size(), block_rows));
  for_each_block([&](size_t block, Range range) {
    BlockValues scratch;
    const double* normalizer = normalizers_of(range, scratch);
    double sum = 0;
    for (size_t r = range.begin; r < range.end; ++r) sum += weight(r) * loss_of(r, normalizer++);
    sums[block] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / total_weight_;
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
