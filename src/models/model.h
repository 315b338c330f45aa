#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/error.h"
#include "base/examples.h"

namespace workings {

// One row for each row asked about.
struct Predictions {
  Matrix scores;               // the raw decision values
  Matrix probabilities;        // a column per class; no columns if the model gives none
  std::vector<double> values;  // a class's index, or a scaled value
};

// What early stopping watches in place of the training's own loss, from the model's predictions for
// the validation rows. It is 0 for a perfect model, and NaN if these rows cannot tell.
using ValidationLoss = std::function<double(Predictions, const Rows&)>;

// What every family's model provides. It may also have `predict_on_gpu` and `shapley_values`.
template <class T>
concept TrainedModel =
    requires(const T& model, const Features& features, std::span<const Row> rows) {
      { model.inputs() } -> std::same_as<size_t>;
      { model.outputs() } -> std::same_as<size_t>;  // the number of classes, or 1 for regression
      { model.gives_probabilities() } -> std::same_as<bool>;
      { model.weights_hash() } -> std::same_as<std::string>;
      { model.predict(features, rows) } -> std::same_as<Predictions>;
    };

}  // namespace workings
