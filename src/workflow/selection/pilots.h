#pragma once

#include "workflow/selection/contest.h"

// Fitting one candidate to the folds, within a time.
namespace workings {

struct OutOfTime {};

// In seconds from now.
struct Allowance {
  double share = HUGE_VAL;  // what the candidate should take at most
  // One that was cut to fit its share may overrun until then. With no limit, it is always finished.
  double limit = HUGE_VAL;
};

struct FittedCandidate {
  OptionValues options;       // with any changes that made it fit its share of the time
  std::vector<FoldFit> fits;  // of every fold, or of the last two if it proved hopeless
};

// Given the fits of the last two folds.
using IsHopeless = std::function<bool(const std::vector<FoldFit>&)>;

// The last two folds come first. If the candidate has a length to choose, they are pilot runs that
// stop early on their held-out rows. Every fold then trains on all its rows, for a length that was
// not chosen on its own held-out rows. Throws OutOfTime.
FittedCandidate fit_candidate(const Contest& contest, OptionValues own, Allowance allowance,
                              const ProgressListener& listener, const IsHopeless& is_hopeless = {});

}  // namespace workings
