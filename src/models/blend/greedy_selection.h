#pragma once

#include "models/metric.h"

namespace workings {

// Candidates' out-of-fold answers on the same rows. An answer is the one number that the loss looks
// at: the value, the true class's probability for the log loss, or else the positive class's.
struct BlendProblem {
  Scoring scoring;
  std::vector<double> truth;
  std::vector<double> row_weights;  // which the log loss and the squared error heed
  std::vector<std::vector<double>> answers;

  // Lower is better, and 0 is perfect.
  double loss(std::span<const double> blended) const;
  std::vector<double> blend(std::span<const double> weights) const;
  BlendProblem with_rows(const Rows& rows) const;
};

// What each candidate would add to the model's size, and how large that should be at most. A
// candidate of infinite size is never chosen.
struct BlendSizes {
  std::vector<double> of_candidates;
  double limit = HUGE_VAL;
};

// A weight for each candidate, by greedy selection with replacement (Caruana and others, 2004).
// Members that add little are then pruned, and so get the weight 0.
std::vector<double> select_blend(const BlendProblem& problem, const BlendSizes& sizes);

}  // namespace workings
