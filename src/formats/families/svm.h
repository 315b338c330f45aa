#pragma once

#include "formats/family.h"

namespace workings {

// A binary model is stored in the textbook's form, with labels y = ±1 and coefficients α ≥ 0.
void write_weights(const Svm& model, Json& document, Tensors* store);
Pipeline read_weights(SvmFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store);

namespace onnx {
Outputs export_model(const Svm& model, const Schema& schema, const Value& x);
}

}  // namespace workings
