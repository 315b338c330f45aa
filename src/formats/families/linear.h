#pragma once

#include "formats/family.h"

namespace workings {

// The document's "weights", with a row for each score, and its "bias".
void write_weights(const LinearModel& model, Json& document, Tensors* store);
Pipeline read_weights(LinearFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store);

namespace onnx {
Outputs export_model(const LinearModel& model, const Schema& schema, const Value& x);
}

}  // namespace workings
