#pragma once

#include "base/stopwatch.h"
#include "workflow/selection/blending.h"
#include "workflow/selection/pilots.h"

// Working through the candidates while the budget lasts.
namespace workings {

// Other processes that can fit candidates, each with fit_candidate on the same contest.
struct Workers {
  struct Job {
    std::vector<OptionValues> candidates;  // one for each worker
    size_t sample_size = 0;
    double seconds = 0;
  };

  size_t count = 0;
  // An entry is empty if its candidate failed. The fits need no predictions.
  std::function<std::vector<std::optional<FittedCandidate>>(const Job&)> fit;
};

struct PortfolioRun {
  Library library;
  std::vector<Candidate> dropped;      // as hopeless, after two folds
  std::vector<OptionValues> needless;  // since their kind had stopped helping
  std::vector<OptionValues> untried;   // for lack of time
  bool is_interrupted = false;
};

// The first candidate is finished whatever the budget, which is counted on the `clock`. Enough of
// it is left to train the result on all the rows, where that is needed.
PortfolioRun run_portfolio(const Contest& contest, const std::vector<OptionValues>& candidates,
                           const Stopwatch& clock, const ProgressListener& listener,
                           const Workers& workers, Notes& notes);

// For training a candidate on all the rows: its epochs or rounds, and an estimate of the time.
size_t length_on_all_rows(const Contest& contest, const Candidate& candidate);
double seconds_on_all_rows(const Contest& contest, const Candidate& candidate);

}  // namespace workings
