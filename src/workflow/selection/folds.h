#pragma once

#include "pipeline/kinds.h"
#include "pipeline/metrics.h"

// Cross-validation. Each fold has its own preprocessing and its own model, and neither sees the
// rows that score it.
namespace workings {

struct Estimate {
  double mean = 0;
  double spread = 0;  // the deviation among the folds
};

// One set of options, tried on every fold.
struct Trial {
  Estimate score;
  // What each row adds to the score, in the order of Folds::rows().
  std::vector<double> row_scores;
  Rows copies;             // the position there of each one's first copy; empty if there are none
  Metrics metrics;         // of all the folds' rows together
  double fit_seconds = 0;  // for one fold
  double predict_seconds = 0;  // for one row
  Pipeline sample;             // the first fold's model
};

// Whether the first is ahead by more than twice the standard error of the rows' differences. A row
// and its copies are one observation.
bool is_clearly_better(const Trial& trial, const Trial& other);

class Folds {
 public:
  static constexpr size_t usual_count = 5;

  // Of the rows that `whole` would train on, or of a sample of at most so many. The count is at
  // least 2.
  Folds(const Table& table, const TrainingSet& whole, const TrainOptions& options, size_t count,
        size_t most_rows = SIZE_MAX);

  const Table& table() const { return table_; }
  const std::vector<Split>& splits() const { return splits_; }
  const Rows& rows() const { return rows_; }  // each fold's own, one fold after another
  // "accuracy", "r2", or with --class-weight "balanced_accuracy".
  const std::string& metric() const { return metric_; }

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
  std::string metric_;
  std::vector<Split> splits_;
  Rows rows_;
  Rows copies_;  // as in Trial
};

}  // namespace workings
