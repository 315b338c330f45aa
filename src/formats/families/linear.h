#pragma once

#include "formats/tensors.h"
#include "models/linear/linear.h"

namespace workings {

// The document's "weights", a row for each score, and "bias".
void write_linear(const LinearModel& model, Json& document, Tensors* store);
LinearModel read_linear(LinearKind kind, const JsonReader& document, const Tensors& store);

}  // namespace workings
