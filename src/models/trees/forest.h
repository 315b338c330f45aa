#pragma once

#include "base/progress.h"
#include "models/detail.h"
#include "models/trees/ensemble.h"
#include "models/trees/splitter.h"

// Trees with exact splits: one alone, or a random forest.
namespace workings {

struct ForestTraining {
  const Examples& examples;
  const Rows& rows;
  TreeOptions options;  // with the trees, features, criterion and min_leaf set
  bool bootstrap = false;
  uint64_t seed = 0;
  ProgressListener listener;
  Detail detail = Detail::figures;  // of the out-of-bag scores
};

struct ForestFit {
  Ensemble model;
  // Accuracy or R², with each row predicted only by the trees that never drew it.
  std::optional<double> out_of_bag;
  // Those trees' mean scores, for each row of the examples; NaN if there are none.
  std::vector<double> out_of_bag_scores;
  // For each tree in turn, how far each feature's splits lowered its impurity.
  std::vector<double> decreases;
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
