#pragma once

#include "formats/tensors.h"
#include "pipeline/pipeline.h"

namespace workings {

// With no `store`, its tensors are written in place.
Json write_schema(const Schema& schema, Tensors* store = nullptr);
// Checks that the schema fits the model.
Schema read_schema(const JsonReader& node, const Model& model, bool raw, const Tensors& store);

Json write_training(const TrainingRecord& record);
TrainingRecord read_training(const JsonReader& node);

}  // namespace workings
