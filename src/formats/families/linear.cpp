#include "formats/linear.h"

#include <nlohmann/json.hpp>

namespace workings {

void write_linear(const LinearModel& model, Json& document, Tensors* store) {
  TensorOf<double> weights{{model.scores(), model.inputs()}};
  TensorOf<double> bias{{model.scores()}};
  for (size_t s = 0; s < model.scores(); ++s) {
    weights.values.insert(weights.values.end(), model.weights(s).begin(), model.weights(s).end());
    bias.values.push_back(model.bias(s));
  }
  document["weights"] = put_tensor(store, "W", std::move(weights));
  document["bias"] = put_tensor(store, "b", std::move(bias));
}

LinearModel read_linear(LinearKind kind, const JsonReader& document, const Tensors& store) {
  document.allow_only({"format_version", "model", "weights", "bias", "schema", "training"});
  const auto weights = get_tensor<double>(store, document["weights"], 2);
  const size_t scores = weights.shape[0];
  const size_t inputs = weights.shape[1];
  if (scores == 2 || (scores > 1 && kind == LinearKind::linear)) {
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
  return {kind, inputs, std::move(parameters)};
}

}  // namespace workings
