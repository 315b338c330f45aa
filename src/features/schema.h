#pragma once

#include <string>
#include <vector>

#include "base/examples.h"
#include "features/embedding.h"
#include "features/transform.h"
#include "table/cell.h"

// A model's fitted preprocessing: how a file's columns become its features, and how its outputs
// become predictions.
namespace workings {

// A column that the model learns from, and the transform that makes its features.
struct InputColumn {
  std::string name;
  Transform transform;
  bool dates = false;   // which are read as days since 1970
  std::string unit;     // that followed its numbers in the training file; see table/units.h
  Embedding embedding;  // of a number; its features follow the transform's

  size_t width() const { return width_of(transform) + embedding.width(); }
  ColumnType type() const { return type_of(transform); }
  Text describe() const;  // in one line, for a person
  CellKind cell_kind() const { return dates ? CellKind::date : CellKind::number; }
  // The identity, if the column is not numeric.
  const NumericTransform& numeric_transform() const;
};

// Numeric inputs that have positions but no names: LIBSVM features, pixels, and the inputs of a
// hand-written model file.
struct NumberedInputs {
  size_t width = 0;
  size_t first_index = 1;                        // of LIBSVM files
  std::vector<NumericTransform> transforms{{}};  // one for each input, or one for all

  const NumericTransform& transform(size_t input) const {
    return transforms[transforms.size() == 1 ? 0 : input];
  }
};

// How the level of a regression target moves in time. It is taken out of the targets that the model
// learns, and added to its output, since most models cannot extrapolate.
struct Trend {
  size_t input = 0;  // which holds the time
  // The knots of a piecewise-linear curve, by rising time.
  std::vector<double> times;
  std::vector<double> levels;
  double slope = 0;  // before the first knot and after the last

  // The knot from which the curve runs straight to this time, and the slope on that way.
  std::pair<size_t, double> segment_of(double time) const;
  double at(double time) const;
};

// The name of the target of a model that only tells normal rows from outliers.
inline constexpr const char* one_class_target = "(normal)";

struct Target {
  std::string name;  // empty in a hand-written model file
  Task task = Task::classification;
  std::vector<std::string> classes;  // sorted, and written as in the training file; or clusters
  Scaling scaling;
  // What a model that learnt nothing would predict: the majority class's index, or the mean.
  std::optional<double> baseline;
  Bounds inliers;                // a row whose target lies outside counts as unlabelled
  bool na_needs_quotes = false;  // as in Categories
  size_t positive = 1;           // of two classes, the one that a threshold or a precision is about

  // A regression's prediction is made from the model's output in four steps: undo the scaling, add
  // the trend's offset, undo the link, and raise a negative value to 0 if `is_nonnegative`.
  std::optional<Trend> trend;
  Link link = Link::identity;
  bool is_nonnegative = false;
  std::optional<double> quantile;  // that the prediction estimates, in place of the mean

  // The last three of those steps.
  double finish(double unscaled, double offset) const {
    const double value = link == Link::log ? std::exp(unscaled + offset) : unscaled + offset;
    return is_nonnegative ? std::max(0.0, value) : value;
  }
  double without_trend(double value, double offset) const {
    return link == Link::log ? value / std::exp(offset) : value - offset;
  }
  // What the model learns for a value without its trend. Under the log link, its loss compares this
  // with e raised to its output.
  double scaled(double value) const {
    return link == Link::log ? value / std::exp(scaling.centre) : scaling.apply(value);
  }
};

// The input that a feature is made from.
struct FeatureSource {
  size_t input = 0;
  size_t offset = 0;  // among that input's features; in a one-hot encoding, the level
};

struct Schema {
  // Every column of the training file, in order, to match files that have no header.
  std::vector<std::string> file_columns;
  bool had_header = false;
  Decimal decimal = Decimal::point;
  std::optional<DateOrder> date_order;
  std::optional<MissingWords> missing;
  std::vector<InputColumn> inputs;
  std::optional<NumberedInputs> numbered;  // in place of `inputs`
  // Whether the features are RawFeatures, which are neither imputed nor scaled.
  bool raw = false;
  Target target;
  // Whether an array of (N, C, H, W) is flattened as it is stored, and not with its channels last.
  bool keeps_axis_order = false;
  // Recognizes the rows whose targets any TargetEncoding or TextScores has learnt from.
  std::string encoded_rows_hash;

  size_t width() const;  // in features
  size_t input_count() const { return numbered ? numbered->width : inputs.size(); }
  // "1", "2", … for numbered inputs.
  std::vector<std::string> input_names() const;
  size_t input_width(size_t input) const { return numbered ? 1 : inputs[input].width(); }
  // Features come in the order of their inputs. These two map one to the other.
  FeatureSource source_of(size_t feature) const;
  Range features_of(Range input_range) const;

  // Whether an input is a number, or a feature is that number after its NumericTransform.
  bool is_numeric(size_t input) const {
    return numbered || numeric_of(inputs[input].transform) != nullptr;
  }
  bool is_numeric(FeatureSource feature) const {
    return feature.offset == 0 && is_numeric(feature.input);
  }
  // Its position among the features of its input's embedding, if it is one of those.
  std::optional<size_t> embedding_offset(FeatureSource feature) const;
  // Whether each input is a number that becomes one feature and any embedding, and has no other
  // use.
  bool is_all_numeric() const;
  bool has_text() const;
  // 0 unless the input is categorical.
  size_t level_count(size_t input) const;
  // Those of a feature that trees split as a category, and else null.
  const Categories* ordinal_categories(size_t feature) const;
  size_t ordinal_level_count(size_t feature) const;
  const NumericTransform& numeric_transform(size_t input) const {
    return numbered ? numbered->transform(input) : inputs[input].numeric_transform();
  }

  // std::visit on an input's transform, whether the input is named or numbered.
  template <class Visitor>
  auto visit_transform(size_t input, const Visitor& visitor) const {
    if (!numbered) return std::visit(visitor, inputs[input].transform);
    const NumericTransform& transform = numbered->transform(input);
    return raw ? visitor(Passthrough{transform}) : visitor(transform);
  }
};

// For a model file with no schema: inputs by position and unscaled; classes 0, 1, 2…
Schema positional_schema(size_t inputs, size_t outputs);

// Clusters 1, 2, 3…
Target numbered_clusters(size_t count);

}  // namespace workings
