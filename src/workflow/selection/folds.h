#pragma once

#include "base/progress.h"
#include "pipeline/metrics.h"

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
  // What each row adds to the score, in the order of Folds::rows().
  std::vector<double> row_scores;
  Rows duplicates;             // the position there of each row's first duplicate, if there are any
  Metrics metrics;             // of all the folds' rows together
  double fit_seconds = 0;      // for one fold
  double predict_seconds = 0;  // for one row
  Pipeline first_fold;
};

// A paired test on the rows' scores, at two standard errors. A row and its duplicates count as one
// observation.
bool is_significantly_better(const Trial& trial, const Trial& other);

struct Candidate {
  OptionValues options;  // beyond those that all the candidates share
  Trial trial;

  double score() const { return trial.score.mean; }
};

struct Ranking {
  std::vector<Candidate> candidates;  // the best first
  Trial baseline;
  std::string metric;  // "accuracy", "r2", or with --class-weight "balanced_accuracy"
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
  Ranking ranking() const { return {{}, baseline(), metric_}; }

  // The listener is called by one thread at a time, and may cancel by throwing.
  Trial run(const TrainOptions& options, const ProgressListener& listener = {},
            const Pipeline* start = nullptr) const;
  // Always the commonest class, or the mean.
  Trial baseline() const;
  // `answers` has a class's index or a value for each of rows().
  Trial score(const std::vector<double>& answers) const;

 private:
  const Table& table_;
  Target target_;
  std::vector<double> truth_;
  SplitPlan split_;
  std::string metric_;
  size_t row_count_ = 0;
  std::vector<Split> splits_;
  Rows rows_;
  Rows duplicates_;  // as in Trial
};

}  // namespace workings
