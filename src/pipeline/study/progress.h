#pragma once

#include "pipeline/train.h"

// How a model changed while it learnt, measured afterwards on the copies in its history.
namespace workings {

struct LearningCurve {
  enum class Measure { log_loss, error_rate, rmse };
  struct Point {
    size_t count;
    double training;
    double validation;  // NaN if every row was trained on
  };
  Measure measure = Measure::log_loss;
  std::vector<Point> points;
};

// The validation rows are those that stopped the training, if any did, and else the scored ones.
LearningCurve learning_curve(const Study& study);

struct LayerHealth {
  double gradient = 0;  // the length of the loss's gradient by the layer's weights
  // The share of its units that pass on no gradient. Unset if its activation cannot stick.
  std::optional<double> stuck;
};
using Health = std::vector<LayerHealth>;

// For each stage of a network's history; empty for other models.
std::vector<Health> network_health(const Study& study);

// A stuck unit of these is saturated; of any other, dead.
constexpr bool saturates(Activation activation) {
  return activation == Activation::sigmoid || activation == Activation::tanh;
}

}  // namespace workings
