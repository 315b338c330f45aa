#pragma once

#include "models/blend/greedy_selection.h"
#include "workflow/selection/contest.h"

namespace workings {

// The candidates that got through every fold, and the ways to choose among them.
class Library {
 public:
  // Which of the candidates may be chosen. Empty means all.
  using Eligible = std::vector<bool>;

  explicit Library(const Contest& contest);

  // Gives the fraction by which it lowers the best blend's loss.
  double add(Candidate candidate);
  // Whether a candidate that has only got through the last folds is too far behind to go on.
  bool is_hopeless(const Trial& partial) const;

  const std::vector<Candidate>& candidates() const { return candidates_; }
  // A weight for each candidate, which is 0 unless it is a member of the best blend.
  const std::vector<double>& weights() const { return weights_; }
  std::vector<double> weights_among(const Eligible& eligible) const;
  // From the best to the worst, by the folds' metric.
  std::vector<size_t> order() const;
  double selection_seconds() const { return selection_seconds_; }

  // A score on the rows that made a choice flatters it. In these two, each fold is predicted by the
  // blend, or the one candidate, that the other folds choose.
  Trial cross_validate_blend(const Eligible& eligible = {}) const;
  Trial cross_validate_single() const;
  // Quicker, but optimistic: the best blend, on the rows that chose it.
  Trial blend_as_chosen() const;

 private:
  using Choose = FunctionRef<std::vector<double>(Range fold)>;

  std::vector<double> answers_of(const Trial& trial) const;
  std::vector<double> select(Range left_out, const Eligible& eligible) const;
  Trial judge_choices(Choose choose, bool calibrates) const;
  Trial discount_luck(Trial chosen) const;

  const Contest& contest_;
  std::vector<Candidate> candidates_;
  BlendProblem problem_;  // with all the folds' rows
  BlendSizes sizes_;
  std::vector<double> weights_;
  double loss_ = HUGE_VAL;
  double selection_seconds_ = 0;
};

}  // namespace workings
