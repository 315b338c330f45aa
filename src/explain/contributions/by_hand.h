#pragma once

#include "explain/source.h"
#include "pipeline/pipeline.h"

namespace workings {

// For a lesson: every coalition of the first row's inputs, every order in which they can join, and
// the Shapley values. Throws unless the model is small enough to show all that.
Worksheet shapley_sheet(const Pipeline& pipeline, const Source& source);

}  // namespace workings
