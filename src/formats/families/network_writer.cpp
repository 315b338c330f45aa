#include "formats/families/network.h"

#include <nlohmann/json.hpp>

#include "base/strings.h"

namespace workings {
namespace {

class Writer {
 public:
  Writer(const Network& network, Tensors* store)
      : parameters_(network.parameters().data()), store_(store) {}

  // A layer's tensors are named after the prefix and its number, as in "W2" or "W1e3_2".
  Json write(const std::vector<Layer>& layers, const std::string& prefix) const {
    Json list = Json::array();
    for (size_t l = 0; l < layers.size(); ++l) {
      add(layers[l].without_skip(), prefix + std::to_string(l + 1), list);
      if (const float scale = layers[l].skip(); scale != 0)
        list.push_back({{"type", "skip"}, {"scale", as_written(scale)}});
    }
    return list;
  }

 private:
  void add(const Layer& layer, const std::string& number, Json& list) const {
    std::visit([&](const auto& core) { add(core, number, list); }, layer.core);
    if (const auto& norm = layer.norm) {
      list.push_back({{"type", "batch_norm"},
                      {"scale", row(norm->scale, 0, "gamma" + number)},
                      {"shift", row(norm->scale, 1, "beta" + number)},
                      {"mean", row(norm->running, 0, "mean" + number)},
                      {"variance", row(norm->running, 1, "variance" + number)}});
      add(norm->scale.activation, list);
    }
    if (layer.dropout > 0)
      list.push_back({{"type", "dropout"}, {"chance", as_written(layer.dropout)}});
  }

  Json row(const Dense& block, size_t index, const std::string& name) const {
    const float* values = block.weights(parameters_).row(index);
    return put_tensor(store_, name, Tensor{{block.outputs}, {values, values + block.outputs}});
  }

  Json with_weights(Json node, const Dense& block, const std::string& number) const {
    const ConstView stored = block.weights(parameters_);
    Tensor weights{{block.outputs, block.inputs}};
    for (size_t neuron = 0; neuron < block.outputs; ++neuron) {
      for (size_t input = 0; input < block.inputs; ++input)
        weights.values.push_back(stored(input, neuron));
    }
    node["weights"] = put_tensor(store_, "W" + number, std::move(weights));
    if (block.has_bias) node["bias"] = row(block, block.inputs, "b" + number);
    return node;
  }

  static void add(Activation activation, Json& list) {
    if (activation != Activation::identity) list.push_back({{"type", name_of(activation)}});
  }

  void add(const Dense& dense, const std::string& number, Json& list) const {
    list.push_back(with_weights({{"type", "dense"}}, dense, number));
    add(dense.activation, list);
  }

  void add(const Convolution& convolution, const std::string& number, Json& list) const {
    const auto& [image, size, padding, pool, stride] = convolution.shape;
    list.push_back(with_weights({{"type", "convolution"},
                                 {"image", {image.height, image.width, image.channels}},
                                 {"size", size},
                                 {"padding", padding},
                                 {"stride", stride}},
                                convolution.filters, number));
    add(convolution.filters.activation, list);
    if (pool > 1) list.push_back({{"type", "max_pool"}, {"size", pool}});
  }

  void add(const Kan& kan, const std::string& number, Json& list) const {
    list.push_back(with_weights({{"type", "kan"},
                                 {"order", kan.shape.order},
                                 {"low", row(kan.ends, 0, "low" + number)},
                                 {"high", row(kan.ends, 1, "high" + number)}},
                                kan.edges, number));
  }

  void add(const Mixture& mixture, const std::string& number, Json& list) const {
    Json experts = Json::array();
    for (const auto& expert : mixture.experts)
      experts.push_back(write(expert, number + "e" + std::to_string(experts.size() + 1) + "_"));
    list.push_back({{"type", "mixture"},
                    {"top_k", mixture.top_k},
                    {"balance", as_written(mixture.balance)},
                    {"gate", with_weights(Json::object(), mixture.gate, number + "g")},
                    {"experts", std::move(experts)}});
  }

  void add(const Residual& residual, const std::string& number, Json& list) const {
    list.push_back({{"type", "residual"},
                    {"scale", as_written(residual.scale)},
                    {"layers", write(residual.branch, number + "r")}});
  }

  Json scale_of(Json node, const LayerNorm& norm, const std::string& number) const {
    node["scale"] = row(norm.scale, 0, "gamma" + number);
    node["shift"] = row(norm.scale, 1, "beta" + number);
    return node;
  }

  void add(const LayerNorm& norm, const std::string& number, Json& list) const {
    list.push_back(scale_of({{"type", "layer_norm"}}, norm, number));
  }

  Json rows(const Dense& block, const std::string& name) const {
    Tensor tensor{{block.inputs, block.outputs}};
    for (size_t r = 0; r < block.inputs; ++r) {
      const float* values = block.weights(parameters_).row(r);
      tensor.values.insert(tensor.values.end(), values, values + block.outputs);
    }
    return put_tensor(store_, name, std::move(tensor));
  }

  void add(const Transformer& transformer, const std::string&, Json& list) const {
    const Tokenizer& tokenizer = transformer.tokenizer;
    Json node{
        {"type", "transformer"}, {"heads", transformer.heads}, {"causal", transformer.causal}};
    if (const auto& patches = tokenizer.patches) {
      node["image"] = {patches->image.height, patches->image.width, patches->image.channels};
      node["patch"] = patches->size;
    } else {
      node["columns"] = tokenizer.columns;
    }
    node["embeddings"] = rows(tokenizer.embeddings, "embeddings");
    node["positions"] = rows(tokenizer.positions, "positions");
    for (size_t b = 0; const TransformerBlock& block : transformer.blocks) {
      const std::string number = std::to_string(++b) + "b";
      Json& own = node["blocks"].emplace_back(Json::object());
      if (block.norm) own["norm"] = scale_of(Json::object(), *block.norm, number + "n");
      own["query"] = with_weights(Json::object(), block.query, number + "q");
      own["key"] = with_weights(Json::object(), block.key, number + "k");
      own["value"] = with_weights(Json::object(), block.value, number + "v");
      own["output"] = with_weights(Json::object(), block.output, number + "o");
      if (!block.feed_forward.empty()) own["feed_forward"] = write(block.feed_forward, number);
    }
    list.push_back(std::move(node));
  }

  const float* parameters_;
  Tensors* store_;
};

}  // namespace

void write_weights(const Network& model, Json& document, Tensors* store) {
  document["loss"] = name_of(model.loss().kind);
  if (model.loss().kind == Loss::quantile) document["quantile"] = model.loss().quantile;
  document["layers"] = Writer(model, store).write(model.layers(), "");
}

}  // namespace workings
