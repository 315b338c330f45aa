#pragma once

#include "formats/tensors.h"
#include "pipeline/pipeline.h"

// A pipeline's Decision, Intervals and Background, which a model file holds in its schema.
namespace workings {

void write_outputs(const Pipeline& pipeline, Json& schema, Tensors* store);
// The pipeline must have its model and its schema.
void read_outputs(const JsonReader& schema, const Tensors& store, Pipeline& pipeline);

}  // namespace workings
