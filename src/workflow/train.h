#pragma once

#include "pipeline/kinds.h"
#include "pipeline/metrics.h"

namespace workings {

enum class ScoredOn { test, holdout, training, folds };
constexpr auto names_of(ScoredOn) { return name_list("test", "holdout", "training", "folds"); }

// A model, how it came to be, and the rows that scored it: all that a report looks at.
struct Study {
  Pipeline pipeline;
  TrainOptions options;
  TrainingSet set;
  History history;
  ScoredOn scored_on = ScoredOn::holdout;
  const Table* table = nullptr;  // of the scored rows
  std::optional<TestSet> test;
  Predictions predictions;
  Metrics metrics;

  const Features& features() const { return test ? test->features : set.examples.features; }
  const std::vector<double>& truth() const { return test ? test->targets.values : set.truth; }
  const Rows& rows() const {
    if (test) return test->targets.labelled;
    return scored_on == ScoredOn::holdout ? set.rows.held_out : set.rows.train;
  }
};

// A network's run, stopped between two steps. Its model has the latest weights.
struct Checkpoint {
  Pipeline pipeline;
  TrainerState state;
};

struct TrainRequest {
  const Table& table;
  TrainOptions options;
  const Table* test = nullptr;
  const Pipeline* start = nullptr;
  ProgressListener listener;
  bool keep_study = false;
  const Checkpoint* resume = nullptr;  // `options` must then be its recorded ones
  std::function<bool()> checkpoint_is_due;
  std::function<void(const Checkpoint&)> save_checkpoint;
};

struct TrainResult {
  Pipeline pipeline;
  Fit fit;
  double fit_seconds = 0;      // of the saved model, without reading and encoding
  double predict_seconds = 0;  // of the --test rows, likewise
  Metrics metrics;
  ScoredOn scored_on = ScoredOn::holdout;
  bool interrupted = false;            // it is then not scored
  bool refitted = false;               // the metrics are then those of an earlier model
  std::shared_ptr<const Study> study;  // if asked for; likewise
};

// The share of the rows that `train` holds out.
double holdout_for(const TrainRequest& request, Notes& notes);

// With the record of its training. `start_hash` is that of the model that it went on from.
Pipeline pipeline_of(const Fit& fit, const TrainingSet& set, const std::string& data_hash,
                     const std::string& start_hash);

// Splits, preprocesses, fits and scores.
TrainResult train(const TrainRequest& request, Notes& notes);

}  // namespace workings
