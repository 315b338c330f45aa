#pragma once

#include "base/stopwatch.h"
#include "workflow/train.h"

namespace workings {

struct CompareOptions {
  OptionValues common;             // the options that all the candidates share
  std::vector<const Kind*> kinds;  // empty for all that suit the data
  size_t folds = Folds::default_count;
  double budget = 60;  // in seconds, including the final training of the best candidate
};

// Whether the candidates can share this option.
bool is_for_compare(const Option& option);
// Takes "models", "cv" and "budget", and those shared options. Throws UsageError for any other.
CompareOptions parse_compare_options(OptionValues values);

struct CompareRequest {
  const Table& table;
  CompareOptions options;
  const Table* test = nullptr;
  Stopwatch clock;  // against which the budget is counted
  ProgressListener listener;
  bool keep_study = false;  // for a report
};

struct Comparison {
  Ranking ranking;                    // of each kind's best candidate
  std::vector<size_t> sizes;          // of their model files, in bytes
  std::vector<Candidate> tried;       // all the candidates in order, without their models
  std::vector<OptionValues> untried;  // for lack of time
  std::vector<std::string> leaks;     // the columns that give the target away
  // The winner, trained on all the rows. It is unset if the comparison was interrupted.
  std::optional<TrainResult> best;
  double seconds = 0;
};

// Cross-validates candidates until the budget is spent. The first is finished whatever the budget.
Comparison compare(CompareRequest request, Notes& notes);

}  // namespace workings
