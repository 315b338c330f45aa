#pragma once

#include <span>

#include "base/examples.h"

namespace workings {

// A question for a model that can compute the Shapley values of its scores exactly. A player is a
// group of features that are present or absent together.
struct ShapleyQuery {
  const Features& features;
  std::span<const size_t> scores;     // for each row of the features, the score to explain
  std::span<const uint32_t> players;  // the player of each feature
  size_t player_count;
  const Features& background;  // rows that stand in for absent features, if the model needs any
};

// A row's base value and its Shapley values add up to its score.
struct ShapleyValues {
  std::vector<double> base;
  std::vector<double> values;  // row by row, with one for each player
};

}  // namespace workings
