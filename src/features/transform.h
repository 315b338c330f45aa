#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/names.h"
#include "base/text.h"
#include "features/numeric.h"

// How one column of a table becomes features.
//
// Every use of a Transform is a std::visit with an overload for each alternative, so the compiler
// lists what a new one lacks. A transform is fitted in fit_inputs.cpp, applied in encode.cpp, saved
// in formats/schema.cpp, exported in formats/onnx/features.cpp, and explained in explain/source.cpp
// and explain/preparation.cpp.
namespace workings {

// A number as it was read, for trees, which only compare values. Missing values and outliers
// become NaN.
struct Passthrough {
  NumericTransform fitted;  // of its steps, only the bounds on outliers apply
};

// The levels of a categorical column.
struct Categories {
  std::vector<std::string> levels;
  // The training file had both "NA" and NA, as R writes them: the first is a level, and the second
  // is missing.
  bool na_needs_quotes = false;
};

// A feature of 0 or 1 for each level. An unseen category gives all zeros.
struct OneHotEncoding {
  Categories categories;
  bool missing_indicator = false;  // one more feature, after the levels

  size_t width() const { return categories.levels.size() + (missing_indicator ? 1 : 0); }
};

// The index of the level, for trees. A missing or unseen category becomes NaN.
struct OrdinalEncoding {
  Categories categories;
};

using Transform = std::variant<NumericTransform, Passthrough, OneHotEncoding, OrdinalEncoding>;

enum class ColumnType { numeric, categorical };
constexpr auto names_of(ColumnType) { return name_list("numeric", "categorical"); }

// The transform for a column of this type. `raw` is as in Schema. A numeric one takes values
// outside `inliers` as missing.
Transform unfitted_transform(ColumnType type, bool raw, Bounds inliers = {});

// How many features it makes.
size_t width_of(const Transform& transform);
// Null unless it turns one number into one feature.
const NumericTransform* numeric_of(const Transform& transform);
// Null unless it encodes categories.
const Categories* categories_of(const Transform& transform);
// One line for a person, such as "one-hot: 'a', 'b'".
Text describe_transform(const Transform& transform);

}  // namespace workings
