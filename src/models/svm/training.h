#pragma once

#include "base/progress.h"
#include "models/fit_cache.h"
#include "models/svm/problems.h"

namespace workings {

struct SvmTraining {
  const Examples& examples;
  const Rows& rows;
  SvmSettings settings;
  // The model's order of classes, if it matters. By default two classes are (1, 0), so that a
  // positive decision value means class 1, and more classes are in their natural order.
  std::vector<size_t> classes;
  // If it interrupts, each pair keeps its current solution.
  ProgressListener listener;
  FitCache* cache = nullptr;  // for a warm start from another C
  bool predicts_training_rows = false;
};

struct SvmFit {
  std::shared_ptr<const Svm> model;
  Rows support;                                     // each support vector's row in the examples
  std::vector<Solution> solutions;                  // one for each pair
  std::optional<Predictions> training_predictions;  // if they were asked for, and came cheaply
};

// Multiclass problems are solved one-vs-one. Rows of weight 0 are ignored. The result does not
// depend on the number of threads or on the cache's size.
SvmFit train_svm(const SvmTraining& training);

// Solves one pair again and records one of its iterations, counted from 1.
SmoStep watch_iteration(const SvmTraining& training, size_t pair, size_t iteration);

// 1 / (features × the variance of all their values): scikit-learn's "scale".
double gamma_for_scale(const Features& features, const Rows& rows);

}  // namespace workings
