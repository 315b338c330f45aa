#pragma once

#include "models/linear/linear.h"
#include "models/network/options.h"

namespace workings {

struct PerceptronSettings {
  double rate = 1;
  size_t most_epochs = 1000;
  Init init = Init::automatic;  // which here is zeros
  bool shuffle = true;
  uint64_t seed = 0;
  const LinearModel* start = nullptr;  // in place of `init`
  bool watch_every_row = false;        // and not only the mistakes
  // It gives up after so many epochs in which the mean of −y × score, counted at the mistakes,
  // falls by less than `least_gain`.
  size_t patience = SIZE_MAX;
  double least_gain = 0;
  bool keep_last = false;  // and not the best weights
  // For each one-vs-rest unit, a factor on the weights of its own class's rows; 1 if there is none.
  // This is scikit-learn's class_weight for more than two classes.
  std::vector<double> positive_weights;
};

// A mistake, and its correction. The parameters are the weights, then the bias.
struct PerceptronUpdate {
  size_t unit = 0;  // its class, if there are more than two
  size_t epoch = 0;
  Row row = 0;
  double label = 0;  // ±1
  double score = 0;
  double rate = 0;  // times the row's weight
  std::vector<double> before;
  std::vector<double> after;
};

struct PerceptronFit {
  LinearModel model;
  size_t epochs = 0;
  size_t updates = 0;
  bool separated = true;  // if not, it has the best weights at the end of an epoch, or the last
  std::vector<PerceptronUpdate> watched;
};

// Rosenblatt's rule: where y(w·x + b) ≤ 0, w += αyx and b += αy, until an epoch has no mistake.
// With more than two classes each has a unit against the rest, and they learn one after another.
// Records the updates in `watched`, counted from 0.
PerceptronFit fit_perceptron(const Examples& examples, const Rows& rows,
                             const PerceptronSettings& settings, const ProgressListener& listener,
                             Range watched = {});

}  // namespace workings
