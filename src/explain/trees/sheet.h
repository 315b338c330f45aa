#pragma once

#include "explain/source.h"
#include "pipeline/replay.h"

namespace workings {

// What the engine did with one row.
struct Walk {
  const Ensemble::Parts& parts;
  Row row;
  std::vector<std::vector<uint32_t>> paths;  // the nodes that it passed in each tree, to the leaf
  std::vector<double> scores;
  std::vector<std::vector<double>> after_round;  // boosting's first few
};
Walk record_walk(const Ensemble& model, const Features& features, Row row);

// A row's path through a tree; a forest's vote; boosting's running sum.
Worksheet trees_sheet(const Source& source, const Walk& walk, const Predictions& answers,
                      Worksheet earlier = {});

// The impurity arithmetic of one split.
Worksheet split_sheet(const Source& source, const Examples& examples, const SplitReplay& replay);

}  // namespace workings
