#include "models/network/architecture.h"

#include <cmath>
#include <utility>

#include "base/error.h"

namespace workings {
namespace {

std::vector<Layer> dense_stack(const NetworkOptions& options, size_t inputs, size_t outputs) {
  std::vector<Layer> stack;
  for (const size_t width : options.hidden) {
    stack.push_back({Dense{inputs, width, true, options.activation}});
    inputs = width;
  }
  stack.push_back({Dense{inputs, outputs}});
  return stack;
}

// 3 × 3 filters that keep the picture's size, then pooling that halves it.
std::vector<Layer> convolutions(const NetworkOptions& options) {
  std::vector<Layer> layers;
  ImageShape image = options.image.value_or(ImageShape{});
  for (const size_t filters : options.filters) {
    const ConvolutionShape shape{image, 3, 1, std::min<size_t>({2, image.height, image.width})};
    layers.push_back({Convolution{shape, {shape.terms(), filters, true, options.activation}}});
    image = shape.pooled(filters);
  }
  return layers;
}

// Each of n branches is scaled by 1/√n, so that their sum has the variance of one.
void add_skips(std::span<Layer> hidden) {
  const auto is_square = [](const Layer& layer) { return layer.inputs() == layer.outputs(); };
  const auto count = std::ranges::count_if(hidden, is_square);
  if (count == 0) throw UsageError(tr("--residual needs two hidden layers of one width in a row"));
  for (Layer& layer : hidden) {
    if (is_square(layer)) layer = {Residual{{layer}, static_cast<float>(1 / std::sqrt(count))}};
  }
}

Tokenizer tokenizer_for(const NetworkOptions& options, size_t inputs) {
  const TransformerOptions& own = options.transformer;
  if (const auto& image = options.image) {
    const size_t side = std::max(image->height, image->width);
    return {PatchShape{*image, std::min(side, own.patch.value_or(divide_up(side, 4)))}, own.width};
  }
  require_usage(!own.patch, tr("{0} needs {1}", "--patch", "--image"));
  std::vector<size_t> columns = own.columns.empty() ? std::vector<size_t>(inputs, 1) : own.columns;
  columns.push_back(0);
  return {columns, own.width};
}

// A layer norm, and then the network that the options would build on its own.
std::vector<Layer> feed_forward_for(NetworkOptions options) {
  const TransformerOptions own = std::exchange(options.transformer, {});
  if (own.feed_forward == FeedForward::kan) options.grid = {own.grid};
  if (own.feed_forward != FeedForward::moe) options.experts = 0;
  std::vector<Layer> layers = build_layers(options, own.width, own.width);
  if (options.experts > 0) layers[0].dropout = static_cast<float>(options.dropout);
  layers.insert(layers.begin(), Layer{LayerNorm(own.width)});
  return layers;
}

std::vector<Layer> transformer_layers(const NetworkOptions& options, size_t inputs,
                                      size_t outputs) {
  const TransformerOptions& own = options.transformer;
  const Tokenizer tokenizer = tokenizer_for(options, inputs);
  if (tokenizer.tokens() > Tokenizer::most_tokens) {
    throw Error(
        tr("a Transformer takes at most {0} tokens, and here it would have {1}. Use fewer "
           "columns, or for pictures --image and a larger --patch",
           Tokenizer::most_tokens, tokenizer.tokens()));
  }
  const Dense square{own.width, own.width};
  const TransformerBlock block{LayerNorm(own.width),     square, square, square, square,
                               feed_forward_for(options)};
  return {{Transformer{tokenizer, std::vector(own.blocks, block), own.heads}},
          {LayerNorm(own.width)},
          {Dense{own.width, outputs}}};
}

}  // namespace

std::vector<Layer> build_layers(const NetworkOptions& options, size_t inputs, size_t outputs) {
  if (options.transformer.blocks > 0) return transformer_layers(options, inputs, outputs);
  if (options.experts > 0) {
    const std::vector experts(options.experts, dense_stack(options, inputs, outputs));
    return {{Mixture{
        {inputs, options.experts}, experts, options.top_k, static_cast<float>(options.balance)}}};
  }
  std::vector<Layer> layers = convolutions(options);
  const size_t first = layers.size();
  for (const Layer& dense :
       dense_stack(options, layers.empty() ? inputs : layers.back().outputs(), outputs)) {
    layers.push_back(dense);
    if (!options.grid.empty())
      layers.back().core = Kan(dense.inputs(), dense.outputs(), {options.grid[0], options.order});
  }
  const std::span hidden = std::span(layers).subspan(first, options.hidden.size());
  for (Layer& layer : hidden) {
    layer.dropout = static_cast<float>(options.dropout);
    if (!options.batch_norm) continue;
    // Subtracting the mean would cancel a bias, so the layer has none and β replaces it.
    layer.norm.emplace(layer.outputs(), options.activation);
    layer.core = Dense{layer.inputs(), layer.outputs(), false};
  }
  if (options.residual) add_skips(hidden.subspan(std::min<size_t>(1, hidden.size())));
  return layers;
}

}  // namespace workings
