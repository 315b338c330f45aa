#pragma once

#include "formats/family.h"

namespace workings {

void write_weights(const Centroids& model, Json& document, Tensors* store);
Pipeline read_weights(KmeansFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store);

namespace onnx {
Outputs export_model(const Centroids& model, const Schema& schema, const Value& x);
}

}  // namespace workings
