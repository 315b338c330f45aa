#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/names.h"
#include "base/text.h"
#include "features/calendar.h"
#include "features/numeric.h"
#include "features/tf_idf.h"

// How one column of a table becomes features.
//
// Every use of a Transform is a std::visit with an overload for each alternative, so the compiler
// lists what a new one lacks. A transform is fitted in fit_inputs.cpp, applied in encode.cpp, saved
// in formats/transforms.cpp, exported in formats/onnx/features.cpp, and explained in
// explain/source.cpp and explain/preparation.cpp.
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

// The next two learn from *encoded targets*: the z-score of a regression target, or of the 0 or 1
// that says whether a row is of a class. out_of_fold.h says how they avoid leaking them.

// For a column with too many categories for a feature each. Its features are the level's mean of
// each encoded target, shrunk towards 0, and then its frequency.
struct TargetEncoding {
  Categories categories;
  std::vector<size_t> classes;  // of the encoded targets; a regression has the one entry 0
  // These have a row for each level, and one more for missing cells. An unseen category gives
  // zeros.
  std::vector<double> counts;
  std::vector<double> sums;       // with a column for each encoded target
  std::vector<double> smoothing;  // for each: how many imaginary rows of 0 are added to a level
  double largest_count = 1;

  size_t width() const { return classes.size() + 1; }
  double feature(size_t level, size_t offset) const;
};

// Free text as sparse TF-IDF features.
struct TextTerms {
  std::shared_ptr<const TfIdf> tf_idf;
};

// Free text for a model that needs a few dense features: a ridge regression's prediction of each
// encoded target from the TF-IDF features.
struct TextScores {
  std::shared_ptr<const TfIdf> tf_idf;
  std::vector<size_t> classes;                        // as above
  std::shared_ptr<const std::vector<float>> weights;  // a row for each term
};

using Transform = std::variant<NumericTransform, Passthrough, CalendarFeatures, OneHotEncoding,
                               OrdinalEncoding, TargetEncoding, TextTerms, TextScores>;

enum class ColumnType { numeric, categorical, text };
constexpr auto names_of(ColumnType) { return name_list("numeric", "categorical", "text"); }

// The transform for a column of this type. `raw` is as in Schema. A numeric one takes values
// outside `inliers` as missing. Fitting may replace it with another of the same type.
Transform unfitted_transform(ColumnType type, bool raw, Bounds inliers = {});

// How many features it makes.
size_t width_of(const Transform& transform);
ColumnType type_of(const Transform& transform);
// Null unless its first feature is made from a number.
const NumericTransform* numeric_of(const Transform& transform);
NumericTransform* numeric_of(Transform& transform);
// Null unless it encodes categories.
const Categories* categories_of(const Transform& transform);
// One line for a person, such as "one-hot: 'a', 'b'".
Text describe_transform(const Transform& transform);

}  // namespace workings
