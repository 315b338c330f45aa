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
  double average_weight = 0;       // of this step in any moving average of the parameters
  size_t average_period = 0;       // the steps from one update of that average to the next
  bool binary_inputs = false;      // in pretraining
  size_t step = 1;                 // as the optimizer counts
  size_t epoch = 0;                // 0 unless the step is from the model's own training
  bool reproduced = true;          // whether that training, run again, gave the saved weights
};

NetworkRun record_prediction(const Network& network, const Features& features, const Rows& rows,
                             const Predictions& predictions);

// One step from the model's weights on these rows alone, with an optimizer that starts here.
NetworkRun record_learning(const Network& network, const Target& target, Features features,
                           const Rows& rows, const std::vector<double>& targets,
                           NetworkOptions options, uint64_t seed,
                           const OptimizerState& memory = {});

// Likewise, for the first layer as an RBM, by SGD.
NetworkRun record_pretraining(const Network& network, const Features& features, const Rows& rows,
                              const NetworkOptions& options, uint64_t seed);

// Runs the model's training again from its seed. Throws if the data is not what it learnt from.
NetworkRun record_step(const Pipeline& pipeline, const ReplayRequest& request);

}  // namespace workings
