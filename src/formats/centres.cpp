#include "formats/centres.h"

#include <nlohmann/json.hpp>

namespace workings {

void write_centres(const Centres& model, Json& document, Tensors* store) {
  document["centres"] = put_tensor(
      store, "centres", TensorOf<double>{{model.outputs(), model.inputs()}, model.values()});
}

Centres read_centres(const JsonReader& document, const Tensors& store) {
  document.allow_only({"format_version", "model", "centres", "schema", "training"});
  auto centres = get_tensor<double>(store, document["centres"], 2);
  return {centres.shape[1], std::move(centres.values)};
}

}  // namespace workings
