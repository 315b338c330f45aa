#pragma once

#include "base/progress.h"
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
};

struct BoostingFit {
  Ensemble model;
  size_t rows = 0;  // that the trees were fitted to
  size_t validation_rows = 0;
  size_t rounds = 0;  // that were run; the model ends with the best
  bool stopped_early = false;
};

// Gradient boosting on the squared error or the cross-entropy, by Newton steps.
BoostingFit fit_boosting(const BoostingTraining& training);

}  // namespace workings
