#pragma once

#include "pipeline/kinds.h"
#include "pipeline/metrics.h"

namespace workings {

enum class ScoredOn { test, holdout, training };
constexpr auto names_of(ScoredOn) { return name_list("test", "holdout", "training"); }

struct TrainRequest {
  const Table& table;
  TrainOptions options;
  const Table* test = nullptr;
  const Pipeline* start = nullptr;
  ProgressListener listener;
};

struct TrainResult {
  Pipeline pipeline;
  Fit fit;
  double fit_seconds = 0;      // of the saved model, without reading and encoding
  double predict_seconds = 0;  // of the --test rows, likewise
  Metrics metrics;
  ScoredOn scored_on = ScoredOn::holdout;
  bool refitted = false;  // the metrics are then those of an earlier model
};

// Splits, preprocesses, fits and scores.
TrainResult train(const TrainRequest& request, Notes& notes);

}  // namespace workings
