#pragma once

#include "formats/family.h"

// The blend alone. formats/members.h has its members.
namespace workings {

void write_weights(const Blend& model, Json& document, Tensors* store);
Pipeline read_weights(EnsembleFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store);

namespace onnx {
Outputs export_model(const Blend& model, const Schema& schema, const Value& x);
}

}  // namespace workings
