#pragma once

#include "kernels/update.h"
#include "models/network/trainer.h"
#include "pipeline/replay.h"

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
  bool binary_inputs = false;      // in pretraining
  size_t step = 1;                 // as the optimizer counts
  size_t epoch = 0;                // 0 unless the step is from the model's own training
  bool reproduced = true;          // whether that training, run again, gave the saved weights
};

// A linear model is recorded as the network of one layer that it is.
NetworkRun record_prediction(const Pipeline& pipeline, const Table& table, const Features& features,
                             const Rows& rows);

// One step from the model's weights on these rows alone, with an optimizer that starts here.
NetworkRun record_learning(const Pipeline& pipeline, Features features, const Rows& rows,
                           const std::vector<double>& targets, NetworkOptions options,
                           uint64_t seed, const OptimizerState& memory = {});

// Likewise, for the first layer as an RBM, by plain gradient descent.
NetworkRun record_pretraining(const Pipeline& pipeline, const Features& features, const Rows& rows,
                              const NetworkOptions& options, uint64_t seed);

// Runs the model's training again from its seed. Throws if the data is not what it learnt from.
NetworkRun record_step(const Pipeline& pipeline, const ReplayRequest& request);

}  // namespace workings
