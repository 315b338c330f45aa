#pragma once

#include "base/progress.h"
#include "base/split.h"
#include "models/trees/ensemble.h"
#include "models/trees/leafwise.h"

namespace workings {

struct BoostingTraining {
  const Examples& examples;
  const Rows& rows;
  LeafwiseSettings settings;
  size_t rounds = 100;  // each adds a tree for every score
  bool early_stopping = false;
  uint64_t seed = 0;
  ProgressListener listener;
  double validation_share = 0.1;
  // It stops early after so many rounds that lower the loss by no more than `least_gain`.
  size_t patience = 10;
  double least_gain = 0;
  bool keeps_losses = false;
};

struct BoostingFit {
  Ensemble::Parts parts;  // with every round that was run
  size_t rounds = 0;
  size_t best_round = 0;
  Split rows;  // to fit, and to validate on
  // Before the first round and after each, if they are kept and it may stop early.
  std::vector<double> training_losses;
  std::vector<double> validation_losses;
};

// Gradient boosting on the squared error or the cross-entropy, by Newton steps.
BoostingFit fit_boosting(const BoostingTraining& training);

}  // namespace workings
