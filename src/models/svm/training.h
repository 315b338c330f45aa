#pragma once

#include "base/progress.h"
#include "models/svm/problems.h"

namespace workings {

struct SvmTraining {
  const Examples& examples;
  const Rows& rows;
  SvmSettings settings;
  // The order of the sides, if it matters. By default two classes are (1, 0), so that a positive
  // score means the second, and more are in their own order.
  std::vector<size_t> classes;
  ProgressListener listener;
};

struct SvmFit {
  std::shared_ptr<const Svm> model;
  Rows support;                     // each vector's row among the examples
  std::vector<Solution> solutions;  // for each duel
};

// One against one. Rows of no weight take no part. The result does not depend on the number of
// threads or on the cache's size.
SvmFit train_svm(const SvmTraining& training);

// Solves one duel again, to watch an iteration of it, counted from 1.
PairStep watch_iteration(const SvmTraining& training, size_t duel, size_t iteration);

// 1 / (features × the variance of all their values): scikit-learn's "scale".
double gamma_for_scale(const Features& features, const Rows& rows);

}  // namespace workings
