#pragma once

#include "base/progress.h"
#include "pipeline/training_set.h"

namespace workings {

// What fitting one model gives, whatever its kind.
struct Fit {
  std::shared_ptr<const Model> model;
  TrainOptions options;  // with defaults filled in
  size_t rows = 0;       // that the weights were fitted to
  size_t step = 0;       // that they came from
  std::optional<size_t> epochs;
  std::string stopped;  // why it ended, as a word for programs
  Text ending;          // and for people
};

// `start` is the model to go on from, or null.
Fit fit_network(const TrainingSet& set, TrainOptions options, const Model* start,
                const ProgressListener& listener, Notes& notes);

// "4 → 128 relu → 3 softmax; 1027 parameters"
Text describe_model(const Model& model);

}  // namespace workings
