#pragma once

#include "workflow/selection/portfolio.h"
#include "workflow/train.h"

namespace workings {

struct CompareRequest {
  const Table& table;
  CompareOptions options;
  const Table* test = nullptr;
  Stopwatch clock;  // against which the budget is counted
  ProgressListener listener;
  bool keep_study = false;  // for a report
  Workers workers;
};

struct Comparison {
  // Of each kind's best candidate, and of their ensemble. The saved model is the first.
  Ranking ranking;
  std::vector<Candidate> tried;        // those that got through every fold, and then the dropped
  std::vector<OptionValues> needless;  // these two are as in PortfolioRun
  std::vector<OptionValues> untried;
  std::vector<std::string> leaks;  // the columns that give the target away
  // The cross-validated score of choosing the best single model, which is fair to the ensemble's.
  Estimate single_score;
  // If the comparison was interrupted, this is made of the folds' models, and has no score.
  TrainResult best;
  double seconds = 0;
};

// Cross-validates candidates until they stop helping or the budget is spent, and keeps their blend
// or the best of them.
Comparison compare(const CompareRequest& request, Notes& notes);

}  // namespace workings
