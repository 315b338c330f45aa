#include "families/model.h"

namespace workings {

size_t Model::inputs() const {
  return visit([](const auto& own) { return own.inputs(); });
}

size_t Model::outputs() const {
  return visit([](const auto& own) { return own.outputs(); });
}

bool Model::gives_probabilities() const {
  return visit([](const auto& own) { return own.gives_probabilities(); });
}

std::string Model::weights_hash() const {
  return visit([](const auto& own) { return own.weights_hash(); });
}

Predictions Model::predict(const Features& features, std::span<const Row> rows,
                           Device device) const {
  return visit([&](const auto& own) {
    if (device == Device::cpu) return own.predict(features, rows);
    if constexpr (requires { own.predict_on_gpu(features, rows); })
      return own.predict_on_gpu(features, rows);
    throw Error(tr("--device cuda takes only dense networks (mlp) and SVMs"));
  });
}

bool Model::has_exact_shapley_values() const {
  return visit([]<class Own>(const Own&) { return requires { &Own::shapley_values; }; });
}

ShapleyValues Model::shapley_values(const ShapleyQuery& query) const {
  return visit([&](const auto& own) -> ShapleyValues {
    if constexpr (requires { own.shapley_values(query); }) return own.shapley_values(query);
    throw std::logic_error("this model has no exact Shapley values");
  });
}

ScoreTraits Model::score_traits() const {
  return visit([](const auto& own) { return Families::score_traits(own); });
}

Text Model::describe() const {
  return visit([](const auto& own) { return Families::describe(own); });
}

}  // namespace workings
