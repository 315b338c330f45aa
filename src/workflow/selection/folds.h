#pragma once

#include "base/progress.h"
#include "pipeline/significance.h"
#include "workflow/selection/encoded_folds.h"

// Cross-validation. Each fold has its own preprocessing and its own model, and neither sees the
// rows that score it.
namespace workings {

struct Estimate {
  double mean = 0;
  double spread = 0;  // the standard deviation among the folds
};

// One set of options, tried on every fold.
struct Trial {
  Estimate score;
  double loss = 0;                   // the score, made lower for a better model
  std::vector<double> block_losses;  // see Jackknife
  Decision decision;                 // fitted to the out-of-fold predictions, and part of the score
  HeldOutValues out_of_fold;         // of a regression
  Metrics metrics;                   // of all the folds' rows together
  double fit_seconds = 0;            // for one fold
  double predict_seconds = 0;        // for one row
  Pipeline first_fold;
};

inline bool is_significantly_better(const Trial& trial, const Trial& other) {
  return is_significantly_lower(trial.block_losses, other.block_losses);
}

struct Candidate {
  OptionValues options;  // beyond those that all the candidates share
  Trial trial;

  double loss() const { return trial.loss; }
};

struct Ranking {
  std::vector<Candidate> candidates;  // the best first
  Trial baseline;
  Metric metric = Metric::accuracy;
};

// Parses the value of --cv.
size_t parse_fold_count(const std::string& text);

class Folds {
 public:
  static constexpr size_t default_count = 5;

  // Of the rows that `whole` would train on, or of a sample of at most so many. The count is at
  // least 2.
  Folds(const Table& table, const TrainingSet& whole, const TrainOptions& options, size_t count,
        size_t max_rows = SIZE_MAX);

  const Table& table() const { return table_; }
  const std::vector<Split>& splits() const { return splits_; }
  const Rows& rows() const { return rows_; }       // each fold's own, one fold after another
  size_t row_count() const { return row_count_; }  // with those that only ever train
  // With no candidates yet.
  Ranking ranking() const { return {{}, baseline_, metric_}; }

  // The listener is called by one thread at a time, and may cancel by throwing.
  Trial run(const TrainOptions& options, const ProgressListener& listener = {},
            const Pipeline* start = nullptr) const;
  // Always the commonest class, or the mean.
  Predictions baseline_predictions() const;
  // By any metric, of a prediction for each of rows().
  Scorer scorer(Metric metric, const Predictions& predictions) const;

 private:
  Trial score(const Predictions& predictions) const;

  const Table& table_;
  Target target_;
  std::vector<double> truth_;
  SplitPlan split_;
  Metric metric_;
  size_t row_count_ = 0;
  std::vector<Split> splits_;
  Rows rows_;
  std::vector<double> weights_;  // of those rows
  std::optional<Jackknife> jackknife_;
  Trial baseline_;
  mutable EncodedFolds encoded_;
};

}  // namespace workings
