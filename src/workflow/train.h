#pragma once

#include "families/fit.h"
#include "features/array_data.h"
#include "pipeline/study/study.h"
#include "workflow/selection/search.h"

namespace workings {

// A table that was read from a file, or a program's arrays. It borrows them.
struct TrainingData {
  TrainingData(const Table& own) : table(&own) {}
  TrainingData(const ArrayData& own) : arrays(&own) {}

  const Table* table = nullptr;
  const ArrayData* arrays = nullptr;
};

// --cv and --search.
struct CrossValidation {
  size_t folds = Folds::default_count;
  OptionValues common;                // the options that every candidate has
  std::vector<OptionValues> grid{1};  // each candidate's own
  bool is_search = false;
};

struct TrainRequest {
  TrainingData data;
  TrainOptions options;
  const Table* test = nullptr;
  const Pipeline* start = nullptr;  // a model to go on from
  ProgressListener listener;
  bool keep_study = false;             // for a report
  const Checkpoint* resume = nullptr;  // `options` must then be its recorded ones
  std::function<bool()> checkpoint_is_due;
  std::function<void(const Checkpoint&)> save_checkpoint;
  bool is_checkpointed = false;                     // also on the ranks that save nothing
  std::optional<CrossValidation> cross_validation;  // needs a table
  // These options' cross-validation. A model that is trained on every row takes its score.
  const Trial* trial = nullptr;
  bool score = true;                 // arrays are never scored
  std::function<bool()> is_time_up;  // as in FitRequest

  // For Python's estimators, which follow scikit-learn's rules for when to stop.
  const TrainerState* optimizer_state = nullptr;
  EpochListener after_epoch;
  ValidationLoss validation_loss;
  Detail detail = Detail::figures;
};

struct TrainResult {
  Pipeline pipeline;
  Fit fit;
  TrainOptions options;        // those of the request, or the best of its search
  double fit_seconds = 0;      // of the saved model, without reading and encoding
  double predict_seconds = 0;  // of the --test rows, likewise
  Metrics metrics;
  ScoredOn scored_on = ScoredOn::holdout;
  bool interrupted = false;            // the model is then not scored
  bool refitted = false;               // the metrics are then those of the model before the refit
  std::shared_ptr<const Study> study;  // if it was asked for; it too is from before the refit
  std::optional<Ranking> ranking;      // after cross-validation
  SplitPlan split;
  // For the split's unordered dates: the score on the latest rows, of a model of the earlier ones.
  std::optional<Metrics> latest;
};

// Chooses the options if asked to, splits the rows, preprocesses, fits and scores. Every front end
// trains through this function.
TrainResult train(const TrainRequest& request, Notes& notes);

// Fills in the study's predictions and metrics, and returns the seconds that predicting took.
// `known` may hold the model's own predictions already.
double score_study(Study& study, Notes& notes, std::optional<Predictions> known = {});

// Trains a model on the earlier rows alone, by this column of dates, and scores it on the latest.
// Empty if it is interrupted, or if those rows cannot be learnt from.
std::optional<Metrics> score_latest_rows(const TrainRequest& request, const TrainOptions& options,
                                         const std::string& dates, const Decision& decision);

}  // namespace workings
