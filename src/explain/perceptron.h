#pragma once

#include "explain/preparation.h"
#include "models/linear/perceptron.h"

namespace workings {

// The updates that a fit watched, each in a column. `rows` are those that it learnt from.
Worksheet perceptron_sheet(const Source& source, const Examples& examples, const Rows& rows,
                           const PerceptronFit& fit);

}  // namespace workings
