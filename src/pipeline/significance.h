#pragma once

#include "pipeline/metrics.h"

// Whether one set of predictions is better than another by more than chance.
namespace workings {

// Cuts scored rows into blocks that can count as independent. A group stays within one block, and
// rows that are split in time get few, long blocks, since neighbours in time have similar errors.
class Jackknife {
 public:
  Jackknife(const Rows& rows, const RowLabels& labels);

  // What each block adds to the metric's loss: Tukey's pseudo-values. For a mean over the rows,
  // they are the blocks' own means.
  std::vector<double> pseudo_values(Metric metric, const Scorer& scorer) const;

 private:
  Rows block_of_;
  size_t blocks_ = 0;
};

// A paired test on two lists of pseudo-values, at two standard errors.
bool is_significantly_lower(const std::vector<double>& losses, const std::vector<double>& others);

// What a model that learnt nothing from `training_rows` would predict: their mean, or their
// commonest class with each class's frequency as its probability.
Predictions baseline_predictions(const Target& target, const std::vector<double>& truth,
                                 const Rows& training_rows, size_t count);

// The targets of these rows.
std::vector<double> targets_of(const std::vector<double>& truth, const Rows& rows);

}  // namespace workings
