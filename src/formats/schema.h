#pragma once

#include "formats/tensors.h"
#include "pipeline/pipeline.h"

namespace workings {

// With no `store`, its tensors are written in place.
Json write_schema(const Schema& schema, Tensors* store = nullptr);
Schema read_schema(const JsonReader& node, bool raw, const Tensors& store);
// Throws unless the schema, which was read from `node`, has the model's inputs and outputs.
void require_fitting_schema(const Pipeline& pipeline, const JsonReader& node);

Json write_training(const TrainingRecord& record);
TrainingRecord read_training(const JsonReader& node);

}  // namespace workings
