#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "families/network/family.h"
#include "models/network/edges.h"

namespace workings {
namespace {

std::string describe_dense(const Dense& dense) {
  return std::to_string(dense.outputs) +
         (dense.activation == Activation::identity ? "" : " " + name_of(dense.activation));
}

Text describe_layer(const Layer& outer, bool is_nested);

Text describe_sequence(const std::vector<Layer>& layers) {
  return Text::in_each([&](Language language) {
    std::vector<std::string> steps;
    for (const Layer& layer : layers) steps.push_back(describe_layer(layer, true).in(language));
    return join(steps, " → ");
  });
}

Text describe_core(const Layer& layer, bool is_nested) {
  if (const auto* residual = layer.as<Residual>())
    return tr("residual ({0})", describe_sequence(residual->branch));
  if (const auto* convolution = layer.as<Convolution>()) {
    const auto [height, width, channels] = convolution->result();
    return fmt::format("conv {}×{}×{}", height, width, describe_dense(convolution->filters));
  }
  if (const auto* mixture = layer.as<Mixture>()) {
    return tr("{0} of {1:expert|experts} ({2})", mixture->top_k, mixture->experts.size(),
              describe_sequence(mixture->experts[0]));
  }
  if (layer.as<LayerNorm>() != nullptr) return tr("layer norm");
  if (const auto* kan = layer.as<Kan>(); kan != nullptr && is_nested)
    return fmt::format("{} KAN", kan->edges.outputs);
  if (const auto* transformer = layer.as<Transformer>()) {
    const auto& [tokenizer, blocks, heads, causal] = *transformer;
    Text block = tr("attention with {0:head|heads}", heads);
    if (!blocks[0].feed_forward.empty())
      block = tr("{0} → {1}", block, describe_sequence(blocks[0].feed_forward));
    return tr("{0:token|tokens} of width {1} → {2:block|blocks} ({3})", tokenizer.tokens(),
              tokenizer.width(), blocks.size(), block);
  }
  return describe_dense({.outputs = layer.outputs(), .activation = layer.activation()});
}

Text describe_layer(const Layer& outer, bool is_nested) {
  const Layer& layer = outer.without_skip();
  std::vector<Text> extras;
  if (layer.norm) extras.push_back(tr("batch norm"));
  if (layer.dropout > 0) extras.push_back(tr("dropout {0}", as_written(layer.dropout)));
  if (outer.skip() != 0) extras.push_back(tr("skip"));
  return extras.empty() ? describe_core(layer, is_nested)
                        : tr("{0} ({1})", describe_core(layer, is_nested), list_of(extras));
}

// A run of equal layers is written once.
std::string describe_layers(const Network& network, Language language) {
  std::vector<std::string> layers;
  for (const Layer& layer : network.layers())
    layers.push_back(describe_layer(layer, false).in(language));
  std::string line = std::to_string(network.inputs());
  for (auto first = layers.begin(); first != layers.end();) {
    const auto run =
        std::find_if(first, layers.end(), [&](const auto& other) { return other != *first; }) -
        first;
    line += " → " + (run > 2 ? fmt::format("{} × [{}]", run, *first) : *first);
    first += run > 2 ? run : 1;
  }
  return network.gives_probabilities() ? line + " softmax" : line;
}

}  // namespace

Text NetworkFamily::describe(const Model& model) {
  Text shape = Text::in_each([&](Language language) { return describe_layers(model, language); });
  if (const auto* kan = model.layers()[0].as<Kan>()) {
    shape = tr("{0}; {1:edge|edges} of order {2} on {3:interval|intervals}", shape,
               count_edges(model), kan->shape.order, kan->shape.intervals);
  }
  return tr("{0}; {1:parameter|parameters}", shape, model.parameter_count());
}

}  // namespace workings
