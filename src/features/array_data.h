#pragma once

#include <map>

#include "features/arrays.h"
#include "features/training_set.h"

namespace workings {

// What a Python estimator's `fit` was given. Unlike a file, it leaves nothing to guess: the task
// and the columns' types are known, and every column is used.
struct ArrayData {
  Arrays arrays;
  std::optional<std::vector<std::string>> names;
  std::vector<size_t> categorical;  // columns, counted from 0
  std::string target_name;
  std::vector<std::string> classes;
  std::span<const double> targets;  // a class's index, or a value
  std::span<const double> weights;  // may be empty
  // For columns that would lose precision in float32 and are not scaled: what to subtract first.
  std::map<size_t, double> offsets;
  Rows groups;  // these two are as in Examples
  std::span<const double> times;
  std::span<const OtherOutput> other_outputs;
  size_t validation_rows = 0;  // the last so many rows are held out
};

// As for a table. The search for duplicates takes longer than many a fit, so it is made only if
// rows are held out, or if the `model_splits_rows` itself.
TrainingSet make_training_set(const ArrayData& data, const TrainingSetOptions& options,
                              bool model_splits_rows, const Schema* fixed, Notes& notes);

// The same data as a table, for a workflow that needs one. It borrows the arrays.
struct ArrayTable {
  Table table;
  std::vector<std::string> categorical;  // the inputs that are so, and are no free text
  std::string target;                    // these three are the names of its last columns
  std::optional<std::string> group;
  std::optional<std::string> time;
};
ArrayTable as_table(const ArrayData& data);

}  // namespace workings
