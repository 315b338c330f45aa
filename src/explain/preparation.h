#pragma once

#include "explain/source.h"

// From a table's raw cells to a model's features: the first section of any model's sheet.
namespace workings {

// Adds the grid "x" for these features. `x` is what the engine was given, with a row for each row
// of the batch. If the model prepares its inputs, a section and steps before it show how.
GridRef add_features(Worksheet& sheet, const Source& source, const Samples& samples,
                     const Axis& features, ConstView x);

}  // namespace workings
