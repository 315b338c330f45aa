#pragma once

#include <optional>

#include "formats/onnx/graph.h"

// What a model computes in ONNX from `x`, which has a row of features for each sample.
namespace workings::onnx {

struct Outputs {
  Value scores;  // as in Predictions
  size_t score_count = 1;
  std::optional<Value> probabilities;
  // With classes, the highest in a row wins. By default the probabilities, or else the scores.
  std::optional<Value> decisions;
  std::vector<size_t> decision_classes;  // if the decisions are not in the classes' order
};

// Two classes share one score, and the first of them stands at 0.
inline Value by_class(const Value& scores, size_t count) {
  return count == 1 ? join({scores * 0.0, scores}) : scores;
}

// For trees, a column's categories count from here, and a missing one is after the last. Counted
// from 0, onnxruntime merges splits whose leaves differ only in their class.
inline constexpr int64_t first_tree_level = 100;

}  // namespace workings::onnx
