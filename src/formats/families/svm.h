#pragma once

#include "formats/tensors.h"
#include "models/svm/svm.h"

namespace workings {

// A binary model is stored in the textbook's form, with labels y = ±1 and coefficients α ≥ 0.
void write_svm(const SvmParts& parts, Json& document, Tensors* store);
SvmParts read_svm(const JsonReader& document, const Tensors& store);

}  // namespace workings
