#pragma once

#include "explain/source.h"

// The features that are derived from a date, from free text, or from a category's training rows.
namespace workings {

// The cell of such a feature, whose `value` the engine computed. It has a formula where the
// arithmetic is short enough to show. Empty for any other feature.
std::optional<Cell> derived_feature_cell(const Source& source, FeatureSource feature, Row row,
                                         double value);

// Adds to a caption how those among these features were made for this row.
Text with_encodings(Text caption, const Source& source, const Axis& features, Row row);

}  // namespace workings
