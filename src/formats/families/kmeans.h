#pragma once

#include "formats/tensors.h"
#include "models/cluster/kmeans.h"

namespace workings {

void write_centroids(const Centroids& model, Json& document, Tensors* store);
Centroids read_centroids(const JsonReader& document, const Tensors& store);

}  // namespace workings
