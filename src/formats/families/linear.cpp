#include "formats/families/linear.h"

#include <nlohmann/json.hpp>

namespace workings {

void write_weights(const LinearModel& model, Json& document, Tensors* store) {
  TensorOf<double> weights{{model.scores(), model.inputs()}};
  TensorOf<double> bias{{model.scores()}};
  for (size_t s = 0; s < model.scores(); ++s) {
    weights.values.insert(weights.values.end(), model.weights(s).begin(), model.weights(s).end());
    bias.values.push_back(model.bias(s));
  }
  document["weights"] = put_tensor(store, "W", std::move(weights));
  document["bias"] = put_tensor(store, "b", std::move(bias));
}

Pipeline read_weights(LinearFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store) {
  const LinearKind own = from_name<LinearKind>(kind.name).value();
  document.allow_only({"format_version", "model", "weights", "bias", "schema", "training"});
  const auto weights = get_tensor<double>(store, document["weights"], 2);
  const size_t scores = weights.shape[0];
  const size_t inputs = weights.shape[1];
  if (scores == 2 || (scores > 1 && own == LinearKind::linear)) {
    throw document["weights"].fault(
        tr("expected one row; only three or more classes have a row each"));
  }
  const std::vector<double> bias = get_tensor<double>(store, document["bias"], 1).values;
  require_count(document["bias"], scores, bias.size());
  std::vector<double> parameters;
  for (size_t s = 0; s < scores; ++s) {
    parameters.insert(parameters.end(), &weights.values[s * inputs],
                      &weights.values[s * inputs] + inputs);
    parameters.push_back(bias[s]);
  }
  Pipeline pipeline = with_positional_schema(
      kind, std::make_shared<LinearModel>(own, inputs, std::move(parameters)));
  if (own == LinearKind::perceptron && scores == 1) pipeline.schema.target.classes = {"-1", "1"};
  return pipeline;
}

namespace onnx {

Outputs export_model(const LinearModel& model, const Schema&, const Value& x) {
  std::vector<double> weights;
  std::vector<double> biases;
  for (size_t k = 0; k < model.inputs(); ++k) {
    for (size_t s = 0; s < model.scores(); ++s) weights.push_back(model.weights(s)[k]);
  }
  for (size_t s = 0; s < model.scores(); ++s) biases.push_back(model.bias(s));
  const Value scores =
      op("MatMul", {cast(x, Type::float64),
                    x.graph->constant(weights, Type::float64, {model.inputs(), model.scores()})}) +
      x.graph->constant(biases, Type::float64);
  Outputs outputs{scores, model.scores()};
  if (model.kind() != LinearKind::linear) outputs.decisions = by_class(scores, model.scores());
  if (model.gives_probabilities()) outputs.probabilities = op("Softmax", {*outputs.decisions});
  return outputs;
}

}  // namespace onnx
}  // namespace workings
