#pragma once

#include "base/progress.h"
#include "models/detail.h"
#include "models/fit_cache.h"
#include "models/trees/ensemble.h"
#include "models/trees/splitter.h"

// CART trees with exact splits: a single decision tree, or a random forest (Breiman, 2001).
namespace workings {

struct ForestTraining {
  const Examples& examples;
  const Rows& rows;
  TreeOptions options;  // `trees`, `features`, `criterion` and `min_leaf` must be set
  bool bootstrap = false;
  uint64_t seed = 0;
  ProgressListener listener;
  Detail detail = Detail::figures;  // of the out-of-bag scores
  FitCache* cache = nullptr;        // for the ranks
  bool predicts_training_rows = false;
  const TreeEnsemble* start = nullptr;  // whose trees are kept as the first ones
};

struct ForestFit {
  TreeEnsemble model;
  // The out-of-bag accuracy or R².
  std::optional<double> out_of_bag;
  // Each row's out-of-bag scores; NaN for a row that is in every tree's bootstrap sample.
  std::vector<double> out_of_bag_scores;
  // The total impurity decrease of each feature's splits, tree by tree. Importances come from it.
  std::vector<double> impurity_decreases;
  // If they were asked for: the three NodeStatistics of each node, in pre-order, tree by tree.
  std::vector<double> node_statistics;
  std::optional<Predictions> training_predictions;  // if they were asked for, and came cheaply
  // The same splits, with the values of each of the examples' other outputs.
  std::vector<ForestFit> other_outputs;
};

ForestFit fit_forest(const ForestTraining& training);

// A record of the split search at one node, for its worksheet.
struct WatchedSplit {
  struct Candidate {
    SplitRule rule;
    double gain;
  };
  uint32_t node = 0;
  std::vector<Sample> samples;        // `row` indexes the examples
  std::vector<Candidate> candidates;  // the best split of each feature that was searched
  size_t chosen = 0;
};

// Grows one tree again and records one of its splits, numbered depth first from 0.
WatchedSplit watch_split(const ForestTraining& training, size_t tree, size_t split);

}  // namespace workings
