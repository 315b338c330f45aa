#pragma once

#include "explain/preparation.h"
#include "models/linear/perceptron.h"

namespace workings {

// The updates that a fit watched, each in a column. `rows` are those that it learnt from. With
// `every_row`, the fit watched one pass, and rows that changed nothing have a column too.
Worksheet perceptron_sheet(const Source& source, const Examples& examples, const Rows& rows,
                           const PerceptronFit& fit, bool every_row = false);

}  // namespace workings
