#include "models/network/layer.h"

namespace workings {
namespace {

size_t multiplications_of(const std::vector<Layer>& layers) {
  size_t count = 0;
  for (const Layer& layer : layers) count += layer.multiplications();
  return count;
}

size_t multiplications_of(const Transformer& transformer) {
  const size_t tokens = transformer.tokenizer.tokens();
  size_t count = 0;
  for (const TransformerBlock& block : transformer.blocks) {
    const size_t queries = &block == &transformer.blocks.back() ? 1 : tokens;
    count += 2 * tokens * (block.key.size() + queries * block.key.outputs) +
             queries * (2 * block.query.size() + multiplications_of(block.feed_forward));
  }
  return count;
}

}  // namespace

size_t Layer::inputs() const {
  if (const auto* convolution = as<Convolution>()) return convolution->shape.image.size();
  if (const auto* kan = as<Kan>()) return kan->ends.outputs;
  if (const auto* mixture = as<Mixture>()) return mixture->gate.inputs;
  if (const auto* residual = as<Residual>()) return residual->branch.front().inputs();
  if (const auto* transformer = as<Transformer>()) return transformer->tokenizer.inputs();
  return as<LayerNorm>() != nullptr ? outputs() : as<Dense>()->inputs;
}

size_t Layer::outputs() const {
  if (const auto* convolution = as<Convolution>()) return convolution->result().size();
  if (const auto* kan = as<Kan>()) return kan->edges.outputs;
  if (const auto* mixture = as<Mixture>()) return mixture->experts[0].back().outputs();
  if (const auto* residual = as<Residual>()) return residual->branch.back().outputs();
  if (const auto* layer_norm = as<LayerNorm>()) return layer_norm->scale.outputs;
  if (const auto* transformer = as<Transformer>()) return transformer->tokenizer.width();
  return as<Dense>()->outputs;
}

Activation Layer::activation() const {
  if (norm) return norm->scale.activation;
  if (const auto* convolution = as<Convolution>()) return convolution->filters.activation;
  if (const auto* residual = as<Residual>()) return residual->branch.back().activation();
  return as<Dense>() != nullptr ? as<Dense>()->activation : Activation::identity;
}

size_t Layer::multiplications() const {
  // Looking up a spline's weight costs about as much as this many multiplications in a product.
  constexpr size_t look_up = 4;
  if (const auto* convolution = as<Convolution>())
    return convolution->shape.positions() * convolution->filters.size();
  if (const auto* kan = as<Kan>())
    return look_up * inputs() * kan->shape.terms() * padded(outputs());
  if (const auto* mixture = as<Mixture>())
    return mixture->gate.size() + mixture->top_k * multiplications_of(mixture->experts[0]);
  if (const auto* residual = as<Residual>()) return multiplications_of(residual->branch);
  if (const auto* layer_norm = as<LayerNorm>()) return layer_norm->scale.size();
  if (const auto* transformer = as<Transformer>()) return multiplications_of(*transformer);
  return as<Dense>()->size();
}

float Layer::skip() const {
  const auto* residual = as<Residual>();
  if (residual == nullptr || dropout > 0 || residual->branch.size() != 1) return 0;
  return residual->branch[0].as<Dense>() != nullptr ? residual->scale : 0;
}

const Layer& Layer::without_skip() const { return skip() != 0 ? as<Residual>()->branch[0] : *this; }

}  // namespace workings
