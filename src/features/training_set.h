#pragma once

#include "base/split.h"
#include "features/encode.h"
#include "features/split_plan.h"

namespace workings {

// A table, preprocessed and split.
struct TrainingSet {
  Schema schema;
  Examples examples;                // every row of the table
  std::vector<double> truth;        // the targets, unscaled
  std::optional<ImageShape> image;  // if the model needs one
  Split rows;
  SplitPlan split;
  // The user's own weights, with no scaling or balancing. Empty if there are none.
  std::vector<double> given_weights;

  double given_weight(Row row) const { return given_weights.empty() ? 1 : given_weights[row]; }
  RowLabels labels() const { return {truth, examples.task, examples.groups, examples.times}; }

  // The training rows, but for those of weight 0.
  Rows weighted_rows() const;
  FittingRows fitting_rows(const InputNeeds& needs, uint64_t seed) const;

  // Fits the target's scaling and bounds to the training rows.
  void fit_target(const ColumnOptions& columns, const InputNeeds& needs);
  // Makes the targets that the model learns from `truth`. `place_of` locates a bad one.
  void scale_targets(const Rows& labelled, const InputNeeds& needs,
                     FunctionRef<Place(Row)> place_of);

  // Takes a weight for each row, and scales those of the training rows to a mean of 1. Returns
  // their mean before that.
  double take_weights(std::span<const double> weights);
  // For held-out rows that serve to validate during training.
  void weight_held_out_rows();

  // Changes if anything that training can see does, and is the same on any number of ranks.
  std::string hash() const;
};

struct TrainingSetOptions {
  ColumnOptions columns;
  InputNeeds needs;
  double holdout = 0;  // a fraction of the labelled rows
  uint64_t seed = 0;
  bool balance_classes = false;

  bool operator==(const TrainingSetOptions&) const = default;
};

// Holds rows out, and fits a schema to the rest. `fixed` is the schema of an existing model, to use
// instead. A cross-validation's `fold` takes the place of the holdout.
TrainingSet make_training_set(const Table& table, const TrainingSetOptions& options,
                              const Schema* fixed, Notes& notes, const Split* fold = nullptr);

}  // namespace workings
