#pragma once

#include <string>
#include <vector>

#include "base/examples.h"
#include "data/cell.h"
#include "data/numeric.h"

// All that a model must remember to turn a raw file into its inputs, and its outputs into answers.
namespace workings {

enum class ColumnType { numeric, categorical };
constexpr auto names_of(ColumnType) { return name_list("numeric", "categorical"); }

struct InputColumn {
  std::string name;
  ColumnType type = ColumnType::numeric;

  // Numeric: one feature.
  NumericTransform transform;
  bool dates = false;  // counted in days since 1970 began
  std::string unit;    // that its cells were written with; see units.h

  // Categorical: a feature of 0 or 1 per level. Any other category gives all zeros.
  std::vector<std::string> levels;
  bool missing_level = false;    // one more feature, after the levels
  bool na_needs_quotes = false;  // as in LevelMatcher

  CellKind amounts() const { return dates ? CellKind::date : CellKind::number; }
  size_t width() const {
    return type == ColumnType::numeric ? 1 : levels.size() + (missing_level ? 1 : 0);
  }
};

// Inputs that have positions but no names: LIBSVM features, pixels, and those of a model typed
// by hand.
struct NumberedInputs {
  size_t width = 0;
  size_t first_index = 1;                        // of LIBSVM files
  std::vector<NumericTransform> transforms{{}};  // one for each input, or one for all

  const NumericTransform& transform(size_t input) const {
    return transforms[transforms.size() == 1 ? 0 : input];
  }
};

struct Target {
  std::string name;  // empty if the model was typed by hand
  Task task = Task::classification;
  std::vector<std::string> classes;  // sorted, and spelt as in the training file; or clusters
  Scaling scaling;
  // The answer of a model that learnt nothing: the commonest class's index, or the mean.
  std::optional<double> baseline;
  Bounds inliers;                // a row whose value lies outside counts as unlabelled
  bool na_needs_quotes = false;  // as in LevelMatcher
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
  // For trees: each input is one feature, as in RawFeatures, and is neither filled nor scaled.
  bool raw = false;
  Target target;
  // Whether an array of (N, C, H, W) is flattened as it is stored, and not with its channels last.
  bool keeps_axis_order = false;

  size_t width() const;  // in features
  size_t input_count() const { return numbered ? numbered->width : inputs.size(); }
  // "1", "2", … if they have none.
  std::vector<std::string> input_names() const;
  bool has_categories() const;
  // Of a categorical input; 0 for any other.
  size_t level_count(size_t input) const { return numbered ? 0 : inputs[input].levels.size(); }
  // Of a numeric input.
  const NumericTransform& transform(size_t input) const {
    return numbered ? numbered->transform(input) : inputs[input].transform;
  }
};

// For a model with no schema: inputs by position and unscaled; classes 0, 1, 2…
Schema positional_schema(size_t inputs, size_t outputs);

// Clusters 1, 2, 3…
Target numbered_clusters(size_t count);

}  // namespace workings
