#pragma once

#include <string>
#include <vector>

#include "base/examples.h"
#include "features/transform.h"
#include "table/cell.h"

// A model's fitted preprocessing: how a file's columns become its features, and how its outputs
// become predictions.
namespace workings {

// A column that the model learns from, and the transform that makes its features.
struct InputColumn {
  std::string name;
  Transform transform;
  bool dates = false;  // which are read as days since 1970
  std::string unit;    // that followed its numbers in the training file; see table/units.h

  ColumnType type() const {
    return categories_of(transform) != nullptr ? ColumnType::categorical : ColumnType::numeric;
  }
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

struct Target {
  std::string name;  // empty in a hand-written model file
  Task task = Task::classification;
  std::vector<std::string> classes;  // sorted, and written as in the training file; or clusters
  Scaling scaling;
  // What a model that learnt nothing would predict: the majority class's index, or the mean.
  std::optional<double> baseline;
  Bounds inliers;                // a row whose target lies outside counts as unlabelled
  bool na_needs_quotes = false;  // as in Categories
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

  size_t width() const;  // in features
  size_t input_count() const { return numbered ? numbered->width : inputs.size(); }
  // "1", "2", … for numbered inputs.
  std::vector<std::string> input_names() const;
  size_t input_width(size_t input) const {
    return numbered ? 1 : width_of(inputs[input].transform);
  }
  // Features come in the order of their inputs. These two map one to the other.
  FeatureSource source_of(size_t feature) const;
  Range features_of(Range input_range) const;

  // Whether an input is one number that becomes one feature.
  bool is_numeric(size_t input) const {
    return numbered || numeric_of(inputs[input].transform) != nullptr;
  }
  bool is_all_numeric() const;
  // 0 unless the input is categorical.
  size_t level_count(size_t input) const;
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
