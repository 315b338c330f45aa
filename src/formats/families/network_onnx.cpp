#include "formats/families/network.h"

#include <cmath>
#include <numbers>

namespace workings::onnx {
namespace {

Value activate(const Value& z, Activation activation) {
  static_assert(leaky_relu_slope == 0.01, "LeakyRelu's own");
  switch (activation) {
    case Activation::step: return indicator("Greater", z, 0.0);
    case Activation::sigmoid: return op("Sigmoid", {z});
    case Activation::tanh: return op("Tanh", {z});
    case Activation::softplus: return op("Softplus", {z});
    case Activation::relu: return op("Relu", {z});
    case Activation::leaky_relu: return op("LeakyRelu", {z});
    case Activation::elu: return op("Elu", {z});
    case Activation::selu: return op("Selu", {z});
    case Activation::gelu: return z * (op("Erf", {z / std::numbers::sqrt2}) + 1.0) * 0.5;
    case Activation::gelu_tanh:
      return z * (op("Tanh", {(z + z * z * z * gelu_cubic) * gelu_slope}) + 1.0) * 0.5;
    case Activation::swish: return z * op("Sigmoid", {z});
    case Activation::identity: break;
  }
  return z;
}

Value turn(const Value& tensor, const Ints& axes) {
  return op("Transpose", {tensor}, {{"perm", axes}});
}

class Layers {
 public:
  Layers(const Network& network, Graph& graph)
      : parameters_(network.parameters().data()), graph_(graph) {}

  Value through(const std::vector<Layer>& layers, Value x) const {
    for (const Layer& layer : layers) x = through(layer, x);
    return x;
  }

 private:
  Value through(const Layer& layer, const Value& x) const {
    Value a = std::visit([&](const auto& core) { return through(core, x); }, layer.core);
    if (const auto& norm = layer.norm) {
      const Value normalized =
          (a - row(norm->running, 0)) / op("Sqrt", {row(norm->running, 1) + BatchNorm::epsilon});
      a = activate(normalized * row(norm->scale, 0) + row(norm->scale, 1), norm->scale.activation);
    }
    return a;
  }

  Value through(const Residual& residual, const Value& x) const {
    return x + through(residual.branch, x) * static_cast<double>(residual.scale);
  }

  Value row(const Dense& block, size_t index) const {
    return graph_.constant(std::span(block.weights(parameters_).row(index), block.outputs));
  }

  Value weights(const Dense& block, const Shape& shape) const {
    std::vector<float> values;
    for (size_t r = 0; r < block.inputs; ++r) {
      const float* first = block.weights(parameters_).row(r);
      values.insert(values.end(), first, first + block.outputs);
    }
    return graph_.constant(values, shape);
  }

  Value through(const Dense& dense, const Value& x) const {
    const Value z = op("MatMul", {x, weights(dense, {dense.inputs, dense.outputs})});
    return activate(dense.has_bias ? z + row(dense, dense.inputs) : z, dense.activation);
  }

  // ONNX has the channels first, and we have them last.
  Value through(const Convolution& convolution, const Value& x) const {
    const auto& [image, size, padding, pool, stride] = convolution.shape;
    const Dense& filters = convolution.filters;
    std::vector<Value> inputs{
        turn(reshape(x, {0, image.height, image.width, image.channels}), {0, 3, 1, 2}),
        turn(weights(filters, {size, size, image.channels, filters.outputs}), {3, 2, 0, 1})};
    if (filters.has_bias) inputs.push_back(row(filters, filters.inputs));
    const Value maps = activate(op("Conv", inputs,
                                   {{"pads", Ints(4, static_cast<int64_t>(padding))},
                                    {"strides", Ints(2, static_cast<int64_t>(stride))}}),
                                filters.activation);
    const Ints square(2, static_cast<int64_t>(pool));
    const Value pooled = op("MaxPool", {maps}, {{"kernel_shape", square}, {"strides", square}});
    return reshape(turn(pooled, {0, 2, 3, 1}), {0, convolution.result().size()});
  }

  // As kernels::spline_terms, with a column for each spline of each input.
  Value through(const Kan& kan, const Value& x) const {
    const size_t inputs = kan.ends.outputs;
    const auto intervals = static_cast<double>(kan.shape.intervals);
    const Value density = intervals / (row(kan.ends, 1) - row(kan.ends, 0));
    const Value position = reshape((x - row(kan.ends, 0)) * density, {0, inputs, 1});
    const Value inside = pairwise("Min", pairwise("Max", position, 0.0), intervals);
    const Value interval = pairwise("Min", op("Floor", {inside}), intervals - 1);
    const Value t = inside - interval;
    const Value zero = graph_.scalar(0, x.type);
    std::vector<Value> values{zero + 1.0};
    std::vector<Value> derivatives(kan.shape.order + 1);
    for (size_t degree = 1; degree <= kan.shape.order; ++degree) {
      values.push_back(zero);
      for (size_t k = degree + 1; k-- > 0;) {
        const Value left = k > 0 ? values[k - 1] : zero;
        const auto place = static_cast<double>(k);
        const auto span = static_cast<double>(degree);
        if (degree == kan.shape.order) derivatives[k] = left - values[k];
        values[k] = ((t + (span - place)) * left + (place + 1 - t) * values[k]) / span;
      }
    }
    const Value term = counting(graph_, kan.shape.splines(), x.type) - interval;
    const Value beyond = position - inside;
    std::vector<Value> splines;
    for (size_t k = 0; k < values.size(); ++k) {
      splines.push_back(indicator("Equal", term, static_cast<double>(k)) *
                        (values[k] + derivatives[k] * beyond));
    }
    const Value silu = reshape(activate(x, Activation::swish), {0, inputs, 1});
    return through(kan.edges, reshape(join({op("Sum", splines), silu}, 2), {0, kan.edges.inputs}));
  }

  // Every expert is computed, and those outside a row's top k get a weight of 0.
  Value through(const Mixture& mixture, const Value& x) const {
    const Value gate = through(mixture.gate, x);
    const Value p = op("Softmax", {gate});
    const Value top_k =
        graph_.node("TopK", {gate, graph_.constant(Ints{static_cast<int64_t>(mixture.top_k)})}, {},
                    {x.type, Type::int64})[1];
    const Attributes across{{"axis", 1}};
    const Value masked =
        op("ScatterElements", {p * 0.0, top_k, op("GatherElements", {p, top_k}, across)}, across);
    std::vector<Value> parts;
    for (const std::vector<Layer>& expert : mixture.experts) {
      const Value a = through(expert, x);
      parts.push_back(a * pick(masked, {static_cast<int64_t>(parts.size())}));
    }
    return op("Sum", parts);
  }

  Value through(const LayerNorm& norm, const Value& x) const {
    return op("LayerNormalization", {x, row(norm.scale, 0), row(norm.scale, 1)});
  }

  // With a row for each token of each sample.
  Value through(const Tokenizer& tokenizer, const Value& x) const {
    const size_t width = tokenizer.width();
    const Value embeddings = weights(tokenizer.embeddings, {tokenizer.embeddings.inputs, width});
    const Value zeros =
        op("MatMul", {pick(x, {0}), graph_.constant(std::vector<float>(width), {1, width})});
    std::vector<Value> tokens;
    for (const auto& terms : tokenizer.terms()) {
      Ints features;
      Ints rows;
      for (const auto [feature, embedding] : terms) {
        features.push_back(static_cast<int64_t>(feature));
        rows.push_back(static_cast<int64_t>(embedding));
      }
      tokens.push_back(
          terms.empty() ? zeros : op("MatMul", {pick(x, features), pick(embeddings, rows, 0)}));
    }
    return reshape(join(tokens) + weights(tokenizer.positions, {tokenizer.tokens() * width}),
                   {any_rows, width});
  }

  Value attend(const Transformer& transformer, const TransformerBlock& block,
               const Value& x) const {
    const size_t tokens = transformer.tokenizer.tokens();
    const auto by_head = [&](const Dense& dense, const Ints& axes) {
      const Shape shape{any_rows, tokens, transformer.heads, transformer.head_width()};
      return turn(reshape(through(dense, x), shape), axes);
    };
    Value scores =
        op("MatMul", {by_head(block.query, {0, 2, 1, 3}), by_head(block.key, {0, 2, 3, 1})}) /
        std::sqrt(transformer.head_width());
    if (transformer.causal) {
      const Value keys = counting(graph_, tokens, x.type);
      scores = scores - indicator("Greater", keys, reshape(keys, {tokens, 1})) * 1e30;
    }
    const Value context =
        op("MatMul", {op("Softmax", {scores}), by_head(block.value, {0, 2, 1, 3})});
    return through(block.output,
                   reshape(turn(context, {0, 2, 1, 3}), {any_rows, transformer.tokenizer.width()}));
  }

  Value through(const Transformer& transformer, const Value& features) const {
    Value x = through(transformer.tokenizer, features);
    for (const TransformerBlock& block : transformer.blocks) {
      x = x + attend(transformer, block, block.norm ? through(*block.norm, x) : x);
      if (!block.feed_forward.empty()) x = x + through(block.feed_forward, x);
    }
    const size_t width = transformer.tokenizer.width();
    const Value by_sample = reshape(x, {any_rows, transformer.tokenizer.tokens(), width});
    return reshape(pick(by_sample, {-1}), {0, width});
  }

  const float* parameters_;
  Graph& graph_;
};

}  // namespace

Outputs export_model(const Network& model, const Schema&, const Value& x) {
  const Value y = Layers(model, *x.graph).through(model.layers(), x);
  Outputs outputs{y, model.outputs()};
  if (model.gives_probabilities()) outputs.probabilities = op("Softmax", {y});
  return outputs;
}

}  // namespace workings::onnx
