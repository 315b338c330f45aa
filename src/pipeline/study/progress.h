#pragma once

#include "pipeline/study/study.h"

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

}  // namespace workings
