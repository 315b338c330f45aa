#include "formats/families/ensemble.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace workings {

void write_weights(const Blend& model, Json& document, Tensors*) {
  document["weights"] = model.weights();
}

Pipeline read_weights(EnsembleFamily, const Kind& kind, const JsonReader& document,
                      const Tensors&) {
  document.allow_only(
      {"format_version", "model", "weights", "members", "member_schemas", "schema", "training"});
  std::vector<double> weights = document["weights"].numbers();
  require_count(document["weights"], document["members"].items().size(), weights.size());
  if (std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) - 1) > 1e-6 ||
      std::ranges::min(weights) < 0)
    throw document["weights"].fault(tr("expected numbers of 0 or more that add up to 1"));
  const auto listed = document["schema"]["target"].find("classes");
  const size_t classes = listed ? listed->items().size() : 0;
  return with_positional_schema(kind, std::make_shared<Blend>(std::move(weights), classes));
}

namespace onnx {

Outputs export_model(const Blend& model, const Schema&, const Value& x) {
  const size_t members = model.weights().size();
  const Value terms = reshape(x, {0, members, model.outputs()}) *
                      x.graph->constant(model.weights(), Type::float64, {members, 1});
  Outputs outputs{reshape(sum(terms, 1), {0, model.outputs()}), model.outputs()};
  if (model.gives_probabilities()) outputs.probabilities = outputs.scores;
  return outputs;
}

}  // namespace onnx
}  // namespace workings
