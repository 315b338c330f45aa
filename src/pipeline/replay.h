#pragma once

#include "families/fit.h"
#include "pipeline/pipeline.h"

// A training is determined by its data, its options and its seed. So any of its steps can be
// reached by running it again.
namespace workings {

struct ReplayRequest {
  const Table& table;
  size_t step = 1;
  const Pipeline* start = nullptr;  // the model that the training went on from, if any
  ProgressListener listener;
  bool and_the_rest = false;  // also show the next few steps, if they fit on one sheet
};

// The options that the model was trained with. Throws for a hand-written model, which has none.
TrainOptions recorded_options(const Pipeline& pipeline);

// Rebuilds the model's training set. Throws if the table is not the one that it was trained on,
// with a message that names `option`.
TrainingSet same_training_set(const Pipeline& pipeline, const Table& table, const char* option);

// A model's training, ready to be run again.
struct Retraining {
  // Throws if the table or the starting model differs from the original's.
  Retraining(const Pipeline& pipeline, const ReplayRequest& replay);
  Retraining(const Retraining&) = delete;
  Retraining& operator=(const Retraining&) = delete;

  TrainOptions options;
  TrainingSet set;
  FitRequest request;  // refers to the two above
};

Error too_few_steps(size_t steps);

}  // namespace workings
