#pragma once

#include "features/match.h"
#include "sheet/worksheet.h"

// The table behind a worksheet: its cells, and the names of its rows, inputs, features and classes.
namespace workings {

struct Source {
  const Schema& schema;
  const Table& table;
  ColumnMatch match;
  bool is_training = false;  // the rows then have their out-of-fold encodings
};

// The rows that a sheet shows, side by side.
struct Samples {
  Axis axis;  // positions in the batch
  Rows rows;  // the table's row for each that is shown
};

// Whether any input is imputed, scaled or encoded on its way to the model.
bool prepares_inputs(const Source& source);

Text input_name(const Source& source, size_t input);
// The same for its cells as they were written, so a date's has no "days since 1970".
Text input_title(const Source& source, size_t input);
// Its name, or "column 5" if the file had no header.
Text target_title(const Target& target);
// As it stands in the table, except that trees see an outlier as missing. A category's choices are
// its levels, "missing", and itself if it is new.
Cell raw_cell(const Source& source, size_t input, Row row);

// Such as "island = Dream" or "date: weekday".
Text feature_name(const Source& source, size_t feature);
// A feature for a tree: the raw cell, or the engine's `value` if the feature is derived from it.
Cell tree_cell(const Source& source, size_t feature, Row row, double value);

// The most important features, with their names.
Axis window_on_features(const Source& source, std::span<const double> importance);

// These rows of a table, as samples; and their features, as the engine had them.
Samples samples_of(const Rows& rows, bool named);
Matrix features_of(const Features& features, const Rows& rows);

// "A positive score means 'b', and any other 'a'."
Text sign_caption(const Target& target);

// Names each feature that the axis shows.
Axis name_features(const Source& source, Axis features);

// Likewise each class. One that is a number becomes "class 3".
Axis name_classes(const Target& target, Axis classes);

// For a cell that holds a class, or a position among the classes that are shown.
Choices class_choices(const Target& target);
Choices class_choices(const Target& target, const Axis& classes);

}  // namespace workings
