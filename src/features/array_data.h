#pragma once

#include "pipeline/training_set.h"
#include "samples.h"

namespace workings::python {

// What an estimator's `fit` was given, once Python has checked it. Unlike a file, it leaves nothing
// to guess, and loses no column.
struct TrainingData {
  Samples samples;
  std::optional<std::vector<std::string>> names;
  std::vector<size_t> categorical;  // columns, from 0
  std::string target_name;
  std::vector<std::string> classes;
  Array<double> targets;  // a class's index, or a value
  std::optional<Array<double>> weights;
  // Columns that float32 would blur, and what to take from each first. Only if nothing is scaled.
  std::map<size_t, double> offsets;
};

// A model that goes on from another keeps its `fixed` schema.
TrainingSet training_set_of(const TrainingData& data, const TrainOptions& options,
                            const Schema* fixed, Notes& notes);

}  // namespace workings::python
