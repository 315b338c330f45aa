#pragma once

#include "workflow/selection/folds.h"

namespace workings {

struct CompareOptions {
  OptionValues common;             // the options that all the candidates share
  std::vector<const Kind*> kinds;  // empty for all that suit the data
  // In place of the portfolio. None of these is dropped or passed over, except for lack of time.
  std::vector<OptionValues> candidates;
  bool blends = true;        // an ensemble is saved if it is better than a single model
  bool only_blends = false;  // it is saved in any case
  size_t folds = Folds::default_count;
  double budget = 60;  // in seconds, including any final training
  std::optional<size_t> sample;
  // For each of the `candidates`, if the members are trained on all the rows: 0 if it is not, and
  // else its epochs or rounds, or 1 if it has none. Without these, the time that is left decides.
  std::vector<double> lengths;
};

// Whether `compare` takes this option.
bool is_for_compare(const Option& option);
// Takes those options, and "cv". Throws UsageError for any other.
CompareOptions parse_compare_options(OptionValues values);
// For `train`, from the options of an ensemble, or of a model with several members.
CompareOptions as_compare_options(const TrainOptions& options);

// A candidate takes only those of the common options that its kind has.
TrainOptions candidate_options(const OptionValues& own, OptionValues common);
// The value of --candidates.
std::string format_candidates(const std::vector<OptionValues>& candidates);

}  // namespace workings
