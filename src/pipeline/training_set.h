#pragma once

#include "base/split.h"
#include "pipeline/pipeline.h"

namespace workings {

// A table made ready to train on.
struct TrainingSet {
  Schema schema;
  Examples examples;                // every row of the table
  std::vector<double> truth;        // the targets, unscaled
  std::optional<ImageShape> image;  // for a convolutional network
  Split rows;                       // to train on, and held out

  // A weight for each row. Those of the kept rows are scaled to a mean of 1; gives their old mean.
  double take_weights(std::span<const double> weights);

  // Changes if anything that training can see does, and is the same on any number of ranks.
  std::string hash() const;
};

// The options' own, with what follows from the kind of model.
ColumnOptions column_options(const TrainOptions& options);

// Sets `options.holdout` of the labelled rows aside, and fits a schema to the rest. Given a
// `fixed` schema, that of a model which exists already, it uses that instead. A `fold` takes the
// place of the holdout.
TrainingSet make_training_set(const Table& table, const TrainOptions& options, const Schema* fixed,
                              Notes& notes, const Split* fold = nullptr);

}  // namespace workings
