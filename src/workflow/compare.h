#pragma once

#include "base/stopwatch.h"
#include "pipeline/selection/search.h"

namespace workings {

struct CompareRequest {
  const Table& table;
  OptionValues options;          // that all the candidates share
  std::vector<ModelKind> kinds;  // empty for all that suit
  size_t folds = Folds::usual_count;
  double budget = 60;  // seconds on the clock, with room left to train the best on all the rows
  Stopwatch clock;
  ProgressListener listener;
};

struct Comparison {
  std::vector<Tried> ranking;         // each kind's best candidate, the best first
  std::vector<Tried> tried;           // all, in their order, without their models
  std::vector<OptionValues> untried;  // for lack of time
  Trial baseline;
  std::string metric;
  std::vector<std::string> leaks;  // columns that give the target away
  TrainOptions best;
};

// One candidate's. Only a convolutional network takes the common --image.
TrainOptions options_for(const OptionValues& own, OptionValues common);

// The first candidate is always finished, whatever the budget.
Comparison compare(const CompareRequest& request, Notes& notes);

}  // namespace workings
