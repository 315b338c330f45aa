#pragma once

#include "base/split.h"
#include "features/target.h"
#include "features/target_evidence.h"

// Chooses the columns that a model learns from, and fits their transforms.
namespace workings {

// What the user asked for. Columns are given by name or number.
struct ColumnOptions {
  std::optional<std::string> target;
  std::optional<Task> task;
  std::optional<std::string> weight;
  std::vector<std::string> drop;
  std::vector<std::string> keep;
  std::vector<std::string> categorical;
  std::vector<std::string> text;
  std::optional<std::string> positive;  // a class
  std::optional<std::string> group;     // these two are inferred if they are not given
  std::optional<std::string> time;
  std::optional<Scale> scale;
  // Plain preprocessing, for lessons, for scikit-learn's forests, and to replay a model of format
  // 1: the default scale is the z-score, constant columns stay, and the rows are split at random,
  // even if they are duplicates.
  bool textbook = false;
  bool keep_all = false;  // for rows that a program passes in, of which no column is left out

  Scale column_scale() const { return scale.value_or(textbook ? Scale::zscore : Scale::robust); }
  bool operator==(const ColumnOptions&) const = default;
};

// How a model should treat a value far outside its training range.
enum class Extrapolation {
  clip,     // predict as at the edge of the range
  linear,   // extend a column's linear trend, if the training rows clearly show one
  anomaly,  // leave the value as it is, since finding such values is the model's job
};

// What a model needs of its training set. This is all that the preprocessing knows about the model.
struct InputNeeds {
  bool raw = false;  // as in Schema
  Extrapolation extrapolation = Extrapolation::clip;
  bool takes_sparse = false;  // it is quick on thousands of features that are mostly 0
  size_t embedding_bins = 0;  // for each number; see Embedding
  // A column with more categories is target-encoded.
  size_t max_levels = RawFeatures::max_levels;
  // The inputs are the pixels of an image, so constant ones are kept and all share one scale.
  bool image = false;
  bool takes_images = false;              // it can use the shape of IDX images, but needs none
  std::optional<ImageShape> image_shape;  // if the user gave it

  std::optional<Task> task;    // if the model can do only one
  bool scales_target = false;  // whether a regression target is standardized
  Link link = Link::identity;  // the log link needs targets of 0 or more
  bool needs_positive_target = false;
  std::optional<double> quantile;  // as in Target
  size_t clusters = 0;             // if the task is clustering
  bool one_class = false;          // novelty detection, which has no target

  bool has_target() const { return !one_class && task != Task::clustering; }
  bool operator==(const InputNeeds&) const = default;
};

// The rows that transforms are fitted on. They see no other row's target.
struct FittingRows {
  Rows rows;
  RowLabels labels;    // the targets are unscaled, and empty if there are none
  size_t classes = 0;  // 0 for regression
  uint64_t seed = 0;

  bool has_targets() const { return !labels.targets.empty(); }
};

// Chooses the inputs among the columns that are not `reserved`, and gives each an unfitted
// transform and the bounds on its outliers. Like reading, this looks at all the rows. The schema's
// target is left empty.
Schema choose_inputs(const Table& table, const std::vector<size_t>& reserved,
                     const ColumnOptions& options, const InputNeeds& needs,
                     const TargetValues& target, Notes& notes);

// Fits the transforms, and any trend of the target. out_of_fold.h has the last step.
void fit_inputs(Schema& schema, const Table& table, const FittingRows& fitting,
                const ColumnOptions& options, const InputNeeds& needs, Notes& notes);

// The value of --group or --time that names no column.
inline constexpr const char* no_column = "none";

// The column of each input, in the table that the schema was chosen from.
std::vector<size_t> input_columns(const Schema& schema, const Table& table);

}  // namespace workings
