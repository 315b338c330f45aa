#include "pipeline/significance.h"

#include <algorithm>

namespace workings {

Jackknife::Jackknife(const Rows& rows, const RowLabels& labels)
    : block_of_(first_of_groups(rows, labels.groups)) {
  size_t groups = 0;
  for (Row r = 0; r < block_of_.size(); ++r)
    block_of_[r] = block_of_[r] == r ? static_cast<Row>(groups++) : block_of_[block_of_[r]];
  blocks_ = std::min<size_t>(groups, labels.times.empty() ? 200 : 25);
  // Other rows are dealt out in turn, in case the file is sorted by something.
  for (Row& block : block_of_)
    block = static_cast<Row>(labels.times.empty() ? block % blocks_ : block * blocks_ / groups);
}

std::vector<double> Jackknife::pseudo_values(Metric metric, const Scorer& scorer) const {
  const double whole = as_loss(metric, scorer.score());
  std::vector<double> values;
  for (Row block = 0; block < blocks_; ++block) {
    const double without =
        as_loss(metric, scorer.score([&](size_t r) { return block_of_[r] != block; }));
    values.push_back(
        whole + (std::isnan(without) ? 0 : static_cast<double>(blocks_ - 1) * (whole - without)));
  }
  return values;
}

bool is_significantly_lower(const std::vector<double>& losses, const std::vector<double>& others) {
  Moments lead;
  for (size_t b = 0; b < losses.size(); ++b) lead.add(others[b] - losses[b]);
  const double largest = std::max(0.0, lead.highest());
  // McNemar's continuity correction: without it, four rows to none would count as clear.
  return lead.mean() - largest / lead.count() > 2 * lead.deviation() / std::sqrt(lead.count() - 1);
}

Predictions baseline_predictions(const Target& target, const std::vector<double>& truth,
                                 const Rows& training_rows, size_t count) {
  Target own = target;
  fit_target(own, truth, training_rows, false);
  const size_t classes = target.classes.size();
  // Each class gets half a row more, so that one that is absent has a finite log loss.
  std::vector<double> rows(classes, 0.5);
  for (size_t r = 0; classes > 0 && r < training_rows.size(); ++r)
    ++rows[static_cast<size_t>(truth[training_rows[r]])];
  const double total = std::reduce(rows.begin(), rows.end());
  Predictions baseline{.probabilities = Matrix(count, classes),
                       .values = std::vector(count, own.baseline.value())};
  for (size_t r = 0; r < count; ++r) {
    for (size_t c = 0; c < classes; ++c)
      baseline.probabilities(r, c) = static_cast<float>(rows[c] / total);
  }
  return baseline;
}

std::vector<double> targets_of(const std::vector<double>& truth, const Rows& rows) {
  std::vector<double> targets;
  for (const Row row : rows) targets.push_back(truth[row]);
  return targets;
}

}  // namespace workings
