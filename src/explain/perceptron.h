#pragma once

#include "explain/preparation.h"
#include "models/linear/perceptron.h"

namespace workings {

// A fit's recorded updates, one in each column. `rows` are its training rows. With `every_row`, the
// fit recorded one epoch, and correctly classified rows get a column too.
Worksheet perceptron_sheet(const Source& source, const Examples& examples, const Rows& rows,
                           const PerceptronFit& fit, bool every_row = false);

}  // namespace workings
