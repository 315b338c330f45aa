#pragma once

#include "base/json.h"
#include "pipeline/pipeline.h"

namespace workings {

Json write_schema(const Schema& schema);
// Checks that the schema fits the model.
Schema read_schema(const JsonReader& node, const Model& model, bool raw);

Json write_training(const TrainingRecord& record);
TrainingRecord read_training(const JsonReader& node);

}  // namespace workings
