#include "formats/centroids.h"

#include <nlohmann/json.hpp>

namespace workings {

void write_centroids(const Centroids& model, Json& document, Tensors* store) {
  document["centres"] = put_tensor(
      store, "centres", TensorOf<double>{{model.outputs(), model.inputs()}, model.values()});
}

Centroids read_centroids(const JsonReader& document, const Tensors& store) {
  document.allow_only({"format_version", "model", "centres", "schema", "training"});
  auto centroids = get_tensor<double>(store, document["centres"], 2);
  return {centroids.shape[1], std::move(centroids.values)};
}

}  // namespace workings
