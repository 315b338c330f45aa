#pragma once

#include "base/progress.h"
#include "kernels/update.h"
#include "models/network/network.h"
#include "pipeline/pipeline.h"

// The engine's work on a few rows, done with the recorder on.
namespace workings {

struct NetworkRun {
  Network network;  // before any update
  Recorder recording;
  Rows rows;
  // For each of the rows: the prediction or, in training, the target. A class's index, or an
  // unscaled value.
  std::vector<double> answers;
  std::optional<UpdateRule> rule;  // absent for a prediction
  size_t step = 1;
  size_t epoch = 0;        // 0 unless the step is from the model's own training
  bool reproduced = true;  // whether that training, run again, gave the saved weights
};

NetworkRun record_prediction(const Pipeline& pipeline, const Table& table, const Features& features,
                             Row row);

// One step from the model's weights on this row alone, with a fresh optimizer.
NetworkRun record_learning(const Pipeline& pipeline, Features features, Row row, double target,
                           NetworkOptions options);

struct ReplayRequest {
  const Table& table;
  size_t step = 1;
  const Pipeline* start = nullptr;  // the model that training went on from, if any
  ProgressListener listener;
};

// Runs the model's training again from its seed. Throws if the data is not what it learnt from.
NetworkRun record_step(const Pipeline& pipeline, const ReplayRequest& request);

// The options that the model was trained with. Throws for a model typed by hand.
TrainOptions recorded_options(const Pipeline& pipeline);

}  // namespace workings
