#pragma once

#include "features/schema.h"
#include "formats/onnx/graph.h"

namespace workings::onnx {

// Declares the graph's inputs, and gives the features that the schema makes of them. There is one
// matrix if all are numbers, and else an input for each column.
Value features_of(const Schema& schema, Graph& graph);

}  // namespace workings::onnx
