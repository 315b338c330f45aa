#pragma once

#include "data/match.h"
#include "sheet/worksheet.h"

// From a table's raw cells to a model's features: the first section of any model's sheet.
namespace workings {

struct Source {
  const Schema& schema;
  const Table& table;
  ColumnMatch match;
};

// The rows that a sheet shows, side by side.
struct Samples {
  Axis axis;  // positions in the batch
  Rows rows;  // the table's row for each that is shown
};

Text input_name(const Source& source, size_t input);
// As it stands in the table. A category's choices are its levels, "missing", and itself if it is
// new.
Cell raw_cell(const Source& source, size_t input, Row row);

// Up to 8 features are all shown, and of more, the 6 that matter most. They come with their names.
Axis window_on_features(const Source& source, std::span<const double> importance);

// These rows of a table, as samples; and their features, as the engine had them.
Samples samples_of(const Rows& rows, bool named);
Matrix features_of(const Features& features, const Rows& rows);

// "A positive score means 'b', and any other 'a'."
Text sign_caption(const Target& target);

// Names each feature that the axis shows, such as "island = Dream".
Axis name_features(const Source& source, Axis features);

// Likewise each class. One that is a number becomes "class 3".
Axis name_classes(const Target& target, Axis classes);

// Adds the grid "x" for these features. `x` is what the engine was given, with a row for each row
// of the batch. If the model prepares its inputs, a section and steps before it show how.
GridRef add_features(Worksheet& sheet, const Source& source, const Samples& samples,
                     const Axis& features, ConstView x);

}  // namespace workings
