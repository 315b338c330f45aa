#pragma once

#include "formats/onnx/outputs.h"
#include "formats/tensors.h"
#include "pipeline/pipeline.h"

// What a family provides in formats/families:
//
//   void write_weights(const ItsModel&, Json& document, Tensors* store);
//   Pipeline read_weights(ItsFamily, const Kind&, const JsonReader& document, const Tensors&
//   store); onnx::Outputs onnx::export_model(const ItsModel&, const Schema&, const onnx::Value& x);
//
// It may also overload check_schema.
namespace workings {

// With the schema that a hand-written model gets. Any schema in the file then replaces that one.
inline Pipeline with_positional_schema(const Kind& kind, const Model& model) {
  return {&kind, positional_schema(model.inputs(), model.outputs()), model};
}

// Throws if the model contradicts the schema that was stored with it.
void check_schema(const TrainedModel auto&, const Schema&, const JsonReader&) {}

}  // namespace workings
