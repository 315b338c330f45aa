#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernels/image.h"
#include "kernels/spline.h"
#include "models/network/dense.h"
#include "models/network/tokenizer.h"

// The description of a network: a sequence of layers, some of which hold sequences of their own.
// All parameters are stored in blocks that have the layout of a Dense.
namespace workings {

struct Layer;

// A dense layer that is applied to every patch of an image, followed by max-pooling.
struct Convolution {
  ConvolutionShape shape;
  Dense filters;  // one output for each filter

  ImageShape result() const { return shape.pooled(filters.outputs); }
};

// A Kolmogorov–Arnold layer. Each edge has a learned function w·silu(x) + Σ cₖBₖ(x), and each
// output is the sum of its edges.
struct Kan {
  Kan(size_t inputs, size_t outputs, SplineShape spline_shape)
      : shape(spline_shape),
        edges{inputs * shape.per_input(), outputs, false},
        ends{2, inputs, false} {}

  // The row of `edges` for one of an input's splines. The row after its last spline is its silu's.
  size_t row_of(size_t input, size_t spline) const { return input * shape.per_input() + spline; }

  SplineShape shape;
  Dense edges;
  Dense ends;  // the low and high end of each input's grid; not trained
};

// A sparse mixture of experts. A softmax gate routes each row to its top k experts, and the output
// is the sum of their outputs, weighted by the gate's probabilities.
struct Mixture {
  Dense gate;
  std::vector<std::vector<Layer>> experts;  // all with the same numbers of inputs and outputs
  size_t top_k = 2;
  float balance = 0.1F;  // the weight of the load-balancing loss
};

// x + scale × F(x), where F is the branch.
struct Residual {
  std::vector<Layer> branch;
  float scale = 1;
};

// γ(z − μ)/√(σ² + ε) + β, and then the activation.
struct BatchNorm {
  static constexpr double epsilon = 1e-5;
  static constexpr double momentum = 0.1;

  explicit BatchNorm(size_t width, Activation activation = Activation::identity)
      : scale{1, width, true, activation}, running{2, width, false} {}

  Dense scale;    // γ is its one row of weights, and β its bias
  Dense running;  // the running mean and variance, for prediction; not trained
};

// γ(x − μ)/√(σ² + ε) + β, where μ and σ² are those of the row's own values.
struct LayerNorm {
  static constexpr double epsilon = 1e-5;

  explicit LayerNorm(size_t width) : scale{1, width} {}

  Dense scale;  // as in BatchNorm
};

// Multi-head self-attention and then a feed-forward network, each in a residual connection.
struct TransformerBlock {
  std::optional<LayerNorm> norm;  // of the attention's input
  Dense query;
  Dense key;
  Dense value;
  Dense output;
  std::vector<Layer> feed_forward;  // usually starts with a layer norm; it may be empty
};

// Passes a sample's tokens through its blocks. Its output is the last token. It can only be a
// network's first layer.
struct Transformer {
  Tokenizer tokenizer;
  std::vector<TransformerBlock> blocks;
  size_t heads = 1;     // each takes an equal part of the queries, keys and values
  bool causal = false;  // a token then attends only to itself and to those before it

  size_t head_width() const { return tokenizer.width() / heads; }
};

// Weights are trained and regularized, unpenalised blocks only trained, and the rest neither.
enum class Role { weights, unpenalised, untrained };

// The core, followed by batch norm and then dropout if the layer has them.
struct Layer {
  std::variant<Dense, Convolution, Kan, Mixture, Residual, LayerNorm, Transformer> core;
  std::optional<BatchNorm> norm;  // only after a Dense, which then has no activation of its own
  float dropout = 0;

  template <class Core>
  const Core* as() const {
    return std::get_if<Core>(&core);
  }
  size_t inputs() const;
  size_t outputs() const;
  Activation activation() const;   // of a residual connection, the last in its branch
  size_t multiplications() const;  // for one row

  // A "skip" is a residual connection around a single dense layer, as --residual makes it. Model
  // files, worksheets and the GPU treat the two as one layer. This is its scale, or else 0.
  float skip() const;
  // The dense layer inside a skip, or else this layer.
  const Layer& without_skip() const;

  // Calls `visit` for the layer, and then for every layer nested in it.
  template <class Self, class Visit>
  static void for_layers(Self& layer, const Visit& visit) {
    visit(layer);
    if (auto* residual = std::get_if<Residual>(&layer.core)) {
      for (auto& inner : residual->branch) for_layers(inner, visit);
    }
    if (auto* mixture = std::get_if<Mixture>(&layer.core)) {
      for (auto& expert : mixture->experts) {
        for (auto& inner : expert) for_layers(inner, visit);
      }
    }
    if (auto* transformer = std::get_if<Transformer>(&layer.core)) {
      for (auto& block : transformer->blocks) {
        for (auto& inner : block.feed_forward) for_layers(inner, visit);
      }
    }
  }

  // Calls `visit(block, role)` for each block of parameters, except those of nested layers.
  template <class Self, class Visit>
  static void for_own_blocks(Self& layer, const Visit& visit) {
    if (auto* dense = std::get_if<Dense>(&layer.core)) visit(*dense, Role::weights);
    if (auto* convolution = std::get_if<Convolution>(&layer.core))
      visit(convolution->filters, Role::weights);
    if (auto* kan = std::get_if<Kan>(&layer.core)) {
      visit(kan->edges, Role::weights);
      visit(kan->ends, Role::untrained);
    }
    if (auto* mixture = std::get_if<Mixture>(&layer.core)) visit(mixture->gate, Role::weights);
    if (auto* norm = std::get_if<LayerNorm>(&layer.core)) visit(norm->scale, Role::unpenalised);
    if (auto* transformer = std::get_if<Transformer>(&layer.core)) {
      visit(transformer->tokenizer.embeddings, Role::weights);
      visit(transformer->tokenizer.positions, Role::unpenalised);
      for (auto& block : transformer->blocks) {
        if (block.norm) visit(block.norm->scale, Role::unpenalised);
        for (auto* dense : {&block.query, &block.key, &block.value, &block.output})
          visit(*dense, Role::weights);
      }
    }
    if (!layer.norm) return;
    visit(layer.norm->scale, Role::unpenalised);
    visit(layer.norm->running, Role::untrained);
  }

  // The same, including nested layers. This is the order of the flat buffer.
  template <class Self, class Visit>
  static void for_blocks(Self& layer, const Visit& visit) {
    for_layers(layer, [&](Self& each) { for_own_blocks(each, visit); });
  }
};

}  // namespace workings
