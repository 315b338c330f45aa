#include "formats/families/kmeans.h"

#include <nlohmann/json.hpp>

namespace workings {

void write_weights(const Centroids& model, Json& document, Tensors* store) {
  document["centres"] = put_tensor(
      store, "centres", TensorOf<double>{{model.outputs(), model.inputs()}, model.values()});
}

Pipeline read_weights(KmeansFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store) {
  document.allow_only({"format_version", "model", "centres", "schema", "training"});
  auto centroids = get_tensor<double>(store, document["centres"], 2);
  Pipeline pipeline = with_positional_schema(
      kind, std::make_shared<Centroids>(centroids.shape[1], std::move(centroids.values)));
  pipeline.schema.target = numbered_clusters(pipeline.model.outputs());
  return pipeline;
}

namespace onnx {

Outputs export_model(const Centroids& model, const Schema&, const Value& x) {
  const Shape shape{model.outputs(), model.inputs()};
  const Value gaps = reshape(cast(x, Type::float64), {0, 1, model.inputs()}) -
                     x.graph->constant(model.values(), Type::float64, shape);
  const Value distances = reshape(sum(gaps * gaps, 2), {0, model.outputs()});
  return {.scores = distances, .score_count = model.outputs(), .decisions = distances * -1.0};
}

}  // namespace onnx
}  // namespace workings
