#pragma once

#include <optional>

#include "features/schema.h"
#include "formats/onnx/graph.h"
#include "models/network/network.h"
#include "models/svm/svm.h"
#include "models/trees/ensemble.h"

// Each kind of model as ONNX operations on `x`, which has a row of features for each sample.
namespace workings::onnx {

struct Answers {
  Value scores;  // as in Predictions
  size_t score_count = 1;
  std::optional<Value> probabilities;
  // With classes, the highest in a row wins. By default the probabilities, or else the scores.
  std::optional<Value> merits;
  std::vector<size_t> merit_classes;  // if the merits are not in the classes' order
};

// Two classes share one score, and the first of them stands at 0.
inline Value by_class(const Value& scores, size_t count) {
  return count == 1 ? join({scores * 0.0, scores}) : scores;
}

Answers answer(const Network& network, Value x);
Answers answer(const Svm& svm, const Value& x);
// For trees, a column's categories count from here, and a missing one is after the last. Counted
// from 0, onnxruntime merges splits whose leaves differ only in their class.
inline constexpr int64_t first_tree_level = 100;
Answers answer(const TreeEnsemble& trees, const Schema& schema, const Value& x);

}  // namespace workings::onnx
