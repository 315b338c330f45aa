#pragma once

#include "features/schema.h"
#include "formats/onnx/graph.h"

namespace workings::onnx {

struct Inputs {
  Value features;
  std::optional<Value> offset;  // of the target's trend
};

// Declares the graph's inputs, and gives the features that the schema makes of them. There is one
// matrix if all are numbers, and else an input for each column.
Inputs add_inputs(const Schema& schema, Graph& graph);

}  // namespace workings::onnx
