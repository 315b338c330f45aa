#pragma once

#include "models/linear/linear.h"
#include "models/network/options.h"

namespace workings {

struct PerceptronSettings {
  double rate = 1;
  size_t max_epochs = 1000;
  size_t max_updates = SIZE_MAX;  // of each class's unit
  Init init = Init::automatic;    // for a perceptron, automatic means zeros
  bool shuffle = true;
  uint64_t seed = 0;
  const LinearModel* start = nullptr;  // a warm start, instead of `init`
  bool watch_every_row = false;        // record correctly classified rows too
  // Training stops after `patience` epochs in which the mean perceptron loss improves by less than
  // `min_improvement`.
  size_t patience = SIZE_MAX;
  double min_improvement = 0;
  bool keep_last = false;  // return the last weights instead of the pocket's
  // For each one-vs-rest unit, a factor on the weights of its own class's rows; 1 if there is none.
  // This is scikit-learn's class_weight for more than two classes.
  std::vector<double> positive_weights;
  bool has_bias = true;
};

// A record of one update. `before` and `after` hold the weights, then the bias.
struct PerceptronUpdate {
  size_t unit = 0;  // its class, if there are more than two
  size_t epoch = 0;
  Row row = 0;
  double label = 0;  // ±1
  double score = 0;
  double rate = 0;  // the learning rate × the row's weight
  std::vector<double> before;
  std::vector<double> after;
};

struct PerceptronFit {
  LinearModel model;
  size_t epochs = 0;
  size_t updates = 0;
  bool separated = true;  // whether every training row is classified correctly
  std::vector<PerceptronUpdate> watched;
};

// Rosenblatt's rule: where y(w·x + b) ≤ 0, w += αyx and b += αy, until an epoch has no mistake.
// More than two classes are trained one-vs-rest. The updates whose numbers, counted from 0 through
// one class after another, are in `watched` are recorded.
PerceptronFit fit_perceptron(const Examples& examples, const Rows& rows,
                             const PerceptronSettings& settings, const ProgressListener& listener,
                             Range watched = {});

}  // namespace workings
