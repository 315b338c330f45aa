#pragma once

#include "formats/tensors.h"
#include "models/cluster/kmeans.h"

namespace workings {

void write_centres(const Centres& model, Json& document, Tensors* store);
Centres read_centres(const JsonReader& document, const Tensors& store);

}  // namespace workings
