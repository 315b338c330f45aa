#pragma once

#include "base/progress.h"
#include "base/split.h"
#include "kernels/loss.h"
#include "models/fit_cache.h"
#include "models/trees/ensemble.h"
#include "models/trees/leafwise.h"

namespace workings {

struct BoostingTraining {
  const Examples& examples;
  const Rows& rows;
  LeafwiseSettings settings;
  size_t rounds = 100;  // each adds one tree per score
  bool early_stopping = false;
  uint64_t seed = 0;
  ProgressListener listener;
  double validation_fraction = 0.1;
  // Early stopping ends training after `patience` rounds in which the validation loss improves by
  // no more than `min_improvement`.
  size_t patience = 10;
  double min_improvement = 0;
  double patience_per_round = 0;     // more patience, for each round up to the best
  const Rows* validation = nullptr;  // to stop early on, in place of a fraction of the rows
  std::function<bool()> is_time_up;  // asked after each round
  bool keeps_losses = false;
  LossFunction loss;  // of a regression
  ValidationLoss validation_loss;
  std::optional<size_t> max_bins;  // of a numeric feature
  FitCache* cache = nullptr;       // for the bins
};

struct BoostingFit {
  TreeEnsemble::Parts parts;  // with every round that was run
  size_t rounds = 0;
  size_t best_round = 0;
  Split rows;  // the training and validation rows
  // The loss before the first round and after each; filled only with `keeps_losses` and early
  // stopping.
  std::vector<double> training_losses;
  std::vector<double> validation_losses;
};

// Gradient boosting with second-order (Newton) steps, on a regression loss or the cross-entropy.
BoostingFit fit_boosting(const BoostingTraining& training);

// What one tree was fitted to. Each list has an entry for each of `rows`.
struct WatchedTree {
  Tree tree{0};
  Rows rows;  // those that subsampling drew for it, in the table's order
  std::vector<std::vector<double>> scores_before;  // by output, at the start of the round
  std::vector<double> gradients;
  std::vector<double> hessians;
  std::vector<double> scores_after;  // of the tree's own output
};
// Runs the training again, and records the trees with these numbers, which count from 0.
std::vector<WatchedTree> watch_trees(const BoostingTraining& training, Range trees);

}  // namespace workings
