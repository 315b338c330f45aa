#pragma once

#include "data/target.h"
#include "data/target_evidence.h"

// Which columns a model learns from, and how each becomes features.
namespace workings {

// What a model should make of a value far beyond its training range.
enum class Extrapolation {
  clip,     // answer as at the edge of the range
  linear,   // follow a column's line, if the training rows clearly show one
  anomaly,  // see it as it is, since finding such values is the model's job
};

// Columns are given by name or number.
struct ColumnOptions {
  std::optional<std::string> target;
  std::optional<Task> task;
  std::optional<std::string> weight;
  std::vector<std::string> drop;
  std::vector<std::string> keep;
  std::vector<std::string> categorical;
  std::optional<Scale> scale;
  // For lessons, for scikit-learn's forests, and to replay a training of format 1. The default
  // scale is then the z-score, constant columns are kept, and copies of a row are split like any
  // rows.
  bool textbook = false;

  // These follow from the model and the caller.
  bool raw = false;  // as in Schema
  bool keep_all = false;
  bool are_pixels = false;  // of one picture, so all are kept and share one scale
  Extrapolation extrapolation = Extrapolation::clip;

  Scale column_scale() const { return scale.value_or(textbook ? Scale::zscore : Scale::robust); }
};

// Chooses the inputs among the columns that are not `reserved`, and finds their types and
// outliers. Like reading, this looks at all the rows. The schema's target is left empty.
Schema choose_inputs(const Table& table, const std::vector<size_t>& reserved,
                     const ColumnOptions& options, const TargetValues& target, Notes& notes);

// Fits the chosen inputs' medians, levels and scalings on `rows` alone. `amounts` are a
// regression's targets, one for each row of the table, and are empty for any other task.
void fit_inputs(Schema& schema, const Table& table, const Rows& rows,
                std::span<const double> amounts, const ColumnOptions& options, Notes& notes);

// Where the table that a schema was chosen from holds its inputs.
std::vector<size_t> input_columns(const Schema& schema, const Table& table);

}  // namespace workings
