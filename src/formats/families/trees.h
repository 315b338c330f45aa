#pragma once

#include "formats/family.h"

namespace workings {

void write_weights(const TreeEnsemble& model, Json& document, Tensors* store);
Pipeline read_weights(TreeFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store);
// Throws unless every split is categorical exactly if its input is.
void check_schema(const TreeEnsemble& model, const Schema& schema, const JsonReader& document);

namespace onnx {
Outputs export_model(const TreeEnsemble& model, const Schema& schema, const Value& x);
}

}  // namespace workings
