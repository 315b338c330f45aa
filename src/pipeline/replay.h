#pragma once

#include "pipeline/fit.h"

// Training is a function of the data, the options and the seed, so any step of it can be reached
// again.
namespace workings {

struct ReplayRequest {
  const Table& table;
  size_t step = 1;
  const Pipeline* start = nullptr;  // the model that training went on from, if any
  ProgressListener listener;
  bool and_the_rest = false;  // a perceptron's later updates too, and k-means' iterations
};

// The options that the model was trained with. Throws for a model typed by hand.
TrainOptions recorded_options(const Pipeline& pipeline);

// Throws if the data is not what the model learnt from. `option` is for that message.
TrainingSet same_training_set(const Pipeline& pipeline, const Table& table, const char* option);
// Likewise if the start is not the one that it had.
TrainingSet training_set_again(const Pipeline& pipeline, const ReplayRequest& request);

Error too_few_steps(size_t steps);

// Of the perceptron's steps, only those that correct a mistake count.
PerceptronFit replay_perceptron(const Pipeline& pipeline, const TrainingSet& set,
                                const ReplayRequest& request);

struct SolverReplay {
  SvmFit fit;
  size_t pair = 0;
  SmoStep step;
};
// Iterations are counted through the pairs in their order.
SolverReplay replay_solver(const Pipeline& pipeline, const TrainingSet& set,
                           const ReplayRequest& request);

struct SplitReplay {
  TreeEnsemble model;
  Criterion criterion;
  size_t tree = 0;
  WatchedSplit split;
};
// Splits are counted depth first, through the trees in their order.
SplitReplay replay_split(const Pipeline& pipeline, const TrainingSet& set,
                         const ReplayRequest& request);

// A step is an iteration of the start that was kept.
KmeansFit replay_kmeans(const Pipeline& pipeline, const TrainingSet& set,
                        const ReplayRequest& request);

}  // namespace workings
