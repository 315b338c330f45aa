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

// Names each feature that the axis shows, such as "island = Dream".
Axis name_features(const Source& source, Axis features);

// Adds the grid "x" for these features. `x` is what the engine was given, with a row for each row
// of the batch. If the model prepares its inputs, a section and steps before it show how.
GridRef add_features(Worksheet& sheet, const Source& source, const Samples& samples,
                     const Axis& features, ConstView x);

}  // namespace workings
