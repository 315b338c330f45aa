#pragma once

#include "explain/source.h"
#include "models/trees/boosting.h"
#include "models/trees/forest.h"

namespace workings {

// A record of the engine's prediction for one row.
struct DecisionPaths {
  const TreeEnsemble::Parts& parts;
  Row row;
  std::vector<std::vector<uint32_t>> paths;  // in each tree, the nodes from the root to the leaf
  std::vector<double> scores;
  std::vector<std::vector<double>> after_round;  // boosting's scores after each of its first rounds
  std::vector<double> features;
};
DecisionPaths record_decision_paths(const TreeEnsemble& model, const Features& features, Row row);

// A row's decision paths, followed by a forest's average or boosting's running sum.
Worksheet trees_sheet(const Source& source, const DecisionPaths& walk, const Predictions& answers,
                      Worksheet earlier = {});

struct SplitReplay {
  TreeEnsemble model;
  Criterion criterion;
  size_t tree = 0;
  WatchedSplit split;
};

// The impurity arithmetic of one split.
Worksheet split_sheet(const Source& source, const Examples& examples, const SplitReplay& replay);

struct BoostingReplay {
  std::vector<WatchedTree> trees;  // consecutive ones
  size_t first = 0;                // the number of the first of them, from 0
  double rate = 0;
  double l2 = 0;
  LossFunction loss;  // of a regression
};

// For each tree: the gradients that it was fitted to, its leaves' Newton steps, and the new scores.
Worksheet boosting_sheet(const Source& source, const Examples& examples,
                         const BoostingReplay& replay);

}  // namespace workings
