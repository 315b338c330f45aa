#pragma once

#include "formats/tensors.h"
#include "models/svm/svm.h"

namespace workings {

// With two classes, as a person would type it: labels of ±1 and coefficients without a sign.
void write_svm(const SvmParts& parts, Json& document, Tensors* store);
SvmParts read_svm(const JsonReader& document, const Tensors& store);

}  // namespace workings
