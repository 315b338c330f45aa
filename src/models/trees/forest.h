#pragma once

#include "base/progress.h"
#include "models/trees/ensemble.h"
#include "models/trees/splitter.h"

// Trees with exact splits: one alone, or a random forest.
namespace workings {

struct ForestTraining {
  const Examples& examples;
  const Rows& rows;
  TreeOptions options;  // all set but the depth and the leaves
  bool bootstrap = false;
  uint64_t seed = 0;
  ProgressListener listener;
};

struct ForestFit {
  Ensemble model;
  // Accuracy or R², with each row predicted only by the trees that never drew it.
  std::optional<double> out_of_bag;
};

ForestFit fit_forest(const ForestTraining& training);

// What the search saw at one node.
struct WatchedSplit {
  struct Candidate {
    Question question;
    double gain;
  };
  uint32_t node = 0;
  std::vector<Sample> samples;        // with their rows in the examples
  std::vector<Candidate> candidates;  // the best question of each feature that was tried
  size_t chosen = 0;
};

// Grows one of the trees again. Its splits count from 0, depth first.
WatchedSplit watch_split(const ForestTraining& training, size_t tree, size_t split);

}  // namespace workings
