#include "models/network/layer.h"

namespace workings {

size_t Layer::inputs() const {
  if (const auto* convolution = as<Convolution>()) return convolution->sweep.image.size();
  if (const auto* kan = as<Kan>()) return kan->ends.outputs;
  if (const auto* mixture = as<Mixture>()) return mixture->gate.inputs;
  return as<Dense>()->inputs;
}

size_t Layer::outputs() const {
  if (const auto* convolution = as<Convolution>()) return convolution->result().size();
  if (const auto* kan = as<Kan>()) return kan->edges.outputs;
  if (const auto* mixture = as<Mixture>()) return mixture->experts[0].back().outputs;
  return as<Dense>()->outputs;
}

Activation Layer::activation() const {
  if (norm) return norm->scale.activation;
  if (const auto* convolution = as<Convolution>()) return convolution->filters.activation;
  return as<Dense>() != nullptr ? as<Dense>()->activation : Activation::identity;
}

size_t Layer::multiplications() const {
  // A spline's term is looked up, which costs several of a product's multiplications.
  constexpr size_t look_up = 4;
  if (const auto* convolution = as<Convolution>())
    return convolution->sweep.positions() * convolution->filters.size();
  if (const auto* kan = as<Kan>())
    return look_up * inputs() * kan->shape.terms() * padded(outputs());
  if (const auto* mixture = as<Mixture>()) {
    size_t count = mixture->gate.size();
    for (const Dense& dense : mixture->experts[0]) count += mixture->top_k * dense.size();
    return count;
  }
  return as<Dense>()->size();
}

}  // namespace workings
