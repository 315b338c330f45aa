#pragma once

#include "workflow/compare.h"

namespace workings {

struct RetrainedMembers {
  // These have an entry for each of the library's candidates.
  std::vector<Member> members;
  std::vector<double> lengths;  // as in CompareOptions
};

// Trains a comparison's winner, or its ensemble's members, on all the rows within what is left of
// the budget. Candidates are given by their positions in the library. It borrows its arguments.
class FinalTraining {
 public:
  FinalTraining(const CompareRequest& request, const Contest& contest, const Library& library);

  bool has_time_for(size_t candidate) const { return least_seconds(candidate) <= seconds_left(); }
  // The best that there is time for, or else the quickest.
  size_t best_affordable() const;
  // The heaviest of the blend's members that there is time for; at least one candidate.
  std::vector<size_t> affordable_members() const;

  // These two throw Interrupted. The single model takes the decision and the score of `trial`.
  TrainResult train_single(size_t candidate, const Trial& trial, Notes& notes) const;
  RetrainedMembers train_members(std::vector<size_t> chosen) const;

 private:
  double seconds_left() const;
  double least_seconds(size_t candidate) const;
  bool can_be_cut_short(size_t candidate) const;
  TrainRequest request_for(size_t candidate, double seconds) const;

  const CompareRequest& request_;
  const Contest& contest_;
  const Library& library_;
};

}  // namespace workings
