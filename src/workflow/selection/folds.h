#pragma once

#include "base/progress.h"
#include "families/fit.h"
#include "pipeline/significance.h"
#include "pipeline/study/study.h"
#include "workflow/selection/encoded_folds.h"

// Cross-validation. Each fold has its own preprocessing and its own model, and neither sees the
// rows that score it.
namespace workings {

struct Estimate {
  double mean = 0;
  double spread = 0;  // the standard deviation among the folds
};

// One fold's model, with its predictions for the fold's held-out rows.
struct FoldFit {
  Pipeline pipeline;
  Predictions predictions;
  double fit_seconds = 0;
  double predict_seconds = 0;
  TrainingLength length;
};

struct FoldTask {
  size_t fold;
  TrainOptions options;
  bool is_pilot = false;  // the held-out rows then stop it early, so it must not be scored on them
  std::function<bool()> is_time_up;
};

// One set of options, tried on the folds.
struct Trial {
  Estimate score;
  double loss = 0;                   // the score, made lower for a better model
  std::vector<double> block_losses;  // see Jackknife; empty if it did not get through every fold
  Decision decision;                 // fitted to the out-of-fold predictions, and part of the score
  HeldOutValues out_of_fold;       // the scored rows, with a regression's values for its intervals
  Predictions predictions;         // for those rows; it has scores only if it has no probabilities
  Metrics metrics;                 // of all the folds' rows together
  size_t folds = 0;                // that scored it, which are the last ones
  double fit_seconds = 0;          // for one fold
  double predict_seconds = 0;      // for one row
  size_t bytes = 0;                // of one model's file; only `compare` measures it
  size_t length = 0;               // the mean of the folds' epochs or rounds
  std::vector<Pipeline> models;    // of those folds, or of the last of them
  std::vector<size_t> fold_sizes;  // of those folds
  // If it chose among candidates: for each fold, the weights that the other folds gave them.
  std::vector<std::vector<double>> choices;

  bool is_complete() const { return !block_losses.empty(); }
  // What a ranking needs of it.
  Trial summary() const;
};

inline bool is_significantly_better(const Trial& trial, const Trial& other) {
  return !other.is_complete() || is_significantly_lower(trial.block_losses, other.block_losses);
}

// Makes the trial's predictions, metrics and models those that the study shows.
void score_by_folds(Study& study, const Trial& trial);

struct Candidate {
  OptionValues options;  // beyond those that all the candidates share
  Trial trial;

  double loss() const { return trial.loss; }
};

struct Ranking {
  std::vector<Candidate> candidates;  // the best first
  Trial baseline;
  Metric metric = Metric::accuracy;
  bool is_of_kinds = false;  // and not of one kind's options
};

// Parses the value of --cv.
size_t parse_fold_count(const std::string& text);

class Folds {
 public:
  static constexpr size_t default_count = 5;

  // Of the rows that `whole` would train on. The count is at least 2. With `warm_starts`, a fit may
  // start from an earlier one's solution.
  Folds(const Table& table, const TrainingSet& whole, const TrainOptions& options, size_t count,
        bool warm_starts = true);

  const Table& table() const { return table_; }
  const std::vector<Split>& splits() const { return splits_; }
  const Rows& rows() const { return rows_; }  // each fold's own, one fold after another
  const std::vector<double>& weights() const { return weights_; }  // of those rows
  std::vector<double> truth() const { return targets_of(truth_, rows_); }
  const Target& target() const { return target_; }
  Metric metric() const { return metric_; }
  // With no candidates yet.
  Ranking ranking() const { return {{}, baseline_, metric_}; }

  // Fits every fold, and concludes. The listener is called by one thread at a time, and may cancel
  // by throwing.
  Trial run(const TrainOptions& options, const ProgressListener& listener = {},
            const Pipeline* start = nullptr) const;
  // Runs the tasks side by side. They must be of different folds.
  std::vector<FoldFit> fit(const std::vector<FoldTask>& tasks, const ProgressListener& listener,
                           const Pipeline* start = nullptr) const;
  // Fills in the predictions of a fit that another process has made.
  void adopt(size_t fold, FoldFit& fit) const;
  // Scores the fits of the last folds, or of all.
  Trial conclude(std::vector<FoldFit> fits, const TrainOptions& options) const;
  // Completes the decision as the options ask, and scores the predictions of the last folds' rows.
  Trial judge(Predictions predictions, Decision decision, const TrainOptions& options) const;

  // Always the commonest class, or the mean.
  Predictions baseline_predictions() const;
  // By any metric, of a prediction for each of rows(), or for each of its last ones.
  Scorer scorer(Metric metric, const Predictions& predictions) const;

 private:
  Trial score(const Predictions& predictions) const;

  const Table& table_;
  Target target_;
  std::vector<double> truth_;
  SplitPlan split_;
  Metric metric_;
  bool warm_starts_;
  std::vector<Split> splits_;
  Rows rows_;
  std::vector<double> weights_;  // of those rows
  std::optional<Jackknife> jackknife_;
  Trial baseline_;
  mutable EncodedFolds encoded_;
};

}  // namespace workings
