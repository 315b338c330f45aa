#include <algorithm>
#include <utility>

#include "formats/families/network.h"

namespace workings {
namespace {

// In the order in which they may follow one another within a layer.
enum class Part {
  dense,
  convolution,
  kan,
  mixture,
  residual,
  layer_norm,
  transformer,
  batch_norm,
  activation,
  max_pool,
  dropout,
  skip
};
constexpr auto names_of(Part) {
  return name_list("dense", "convolution", "kan", "mixture", "residual", "layer_norm",
                   "transformer", "batch_norm", "relu", "max_pool", "dropout", "skip");
}

constexpr size_t largest_side = 10'000;

size_t count_within(const JsonReader& node, size_t least, size_t most) {
  if (node.count() >= least && node.count() <= most) return node.count();
  throw node.fault(tr("expected a whole number from {0} to {1}", least, most));
}

ImageShape read_image(const JsonReader& list) {
  std::vector<size_t> sides;
  for (const JsonReader& side : list.items()) sides.push_back(count_within(side, 1, largest_side));
  if (sides.size() == 2) sides.push_back(1);
  require_count(list, 3, sides.size());
  return {sides[0], sides[1], sides[2]};
}

// Groups a list of parts into layers, and appends their parameters to the flat buffer `values`.
class Reader {
 public:
  Reader(const Tensors& store, Buffer& values, bool is_nested = false)
      : store_(store), values_(values), is_nested_(is_nested) {}

  std::vector<Layer> read(std::span<const JsonReader> nodes) {
    for (const JsonReader& node : nodes) {
      const std::string type = node["type"].text();
      const std::optional<Activation> activation = from_name<Activation>(type);
      const std::optional<Part> part = activation ? Part::activation : from_name<Part>(type);
      if (type == "softmax")
        throw node.fault(tr("softmax can only come last, with the loss cross_entropy"));
      if (!part) {
        throw node["type"].fault(tr("{0} is not one of {1}", quote(type),
                                    "dense, convolution, kan, mixture, residual, layer_norm, "
                                    "transformer, batch_norm, max_pool, dropout, skip, softmax, " +
                                        all_names<Activation>()));
      }
      if (*part < Part::batch_norm) {
        add_core(*part, node);
      } else if (layers_.empty() || *part <= last_ || !may_have(*part)) {
        throw node.fault(
            tr("{0} cannot come here. A layer is dense, then any of batch_norm, an activation, "
               "dropout and skip; or convolution, then any of an activation, max_pool and dropout",
               type));
      } else {
        add_extra(*part, node, activation.value_or(Activation::identity));
      }
      last_ = *part;
    }
    return layers_;
  }

 private:
  bool may_have(Part part) const {
    const Layer& layer = layers_.back();
    if (layer.as<Dense>() != nullptr) return part != Part::max_pool;
    return part == Part::dropout || (layer.as<Convolution>() != nullptr &&
                                     (part == Part::activation || part == Part::max_pool));
  }

  Layer read_core(Part part, const JsonReader& node) {
    if (part == Part::convolution) return {read_convolution(node)};
    if (part == Part::kan) return {read_kan(node)};
    if (part == Part::mixture) return {read_mixture(node)};
    if (part == Part::residual) {
      node.allow_only({"type", "scale", "layers"});
      return {residual_around(read_nested(node["layers"]), node)};
    }
    if (part == Part::layer_norm) {
      node.allow_only({"type", "scale", "shift"});
      return {read_layer_norm(node, get_tensor(store_, node["scale"], 1).values.size())};
    }
    if (part == Part::transformer) return {read_transformer(node)};
    node.allow_only({"type", "weights", "bias"});
    return {read_block(node)};
  }

  void add_core(Part part, const JsonReader& node) {
    const Layer layer = read_core(part, node);
    if (!layers_.empty() && layer.inputs() != layers_.back().outputs()) {
      if (part != Part::dense) {
        throw node.fault(tr("this layer takes {0:input|inputs}, but the one before gives {1}",
                            layer.inputs(), layers_.back().outputs()));
      }
      throw node["weights"].fault(tr(
          "each row needs {0:number|numbers}, one for each neuron of the layer before, but has {1}",
          layers_.back().outputs(), layer.inputs()));
    }
    layers_.push_back(layer);
  }

  void add_extra(Part part, const JsonReader& node, Activation activation) {
    Layer& layer = layers_.back();
    auto* convolution = std::get_if<Convolution>(&layer.core);
    if (part == Part::batch_norm) {
      node.allow_only({"type", "scale", "shift", "mean", "variance"});
      layer.norm.emplace(layer.outputs());
      for (const auto& [key, usual] : {std::pair{"scale", 1.0F}, {"shift", 0.0F}, {"mean", 0.0F}})
        add_row(node.find(key), layer.outputs(), usual);
      if (std::ranges::min(add_row(node.find("variance"), layer.outputs(), 1)) < 0)
        throw node["variance"].fault(tr("a variance cannot be negative"));
    } else if (part == Part::activation) {
      node.allow_only({"type"});
      (layer.norm               ? layer.norm->scale
       : convolution != nullptr ? convolution->filters
                                : std::get<Dense>(layer.core))
          .activation = activation;
    } else if (part == Part::max_pool) {
      node.allow_only({"type", "size"});
      ConvolutionShape& shape = convolution->shape;
      shape.pool = count_within(node["size"], 1, std::min(shape.height(), shape.width()));
    } else if (part == Part::dropout) {
      node.allow_only({"type", "chance"});
      layer.dropout = read_fraction(node["chance"]);
      if (layer.dropout == 1) throw node.fault(tr("{0} must be less than 1", "chance"));
    } else {
      node.allow_only({"type", "scale"});
      layer = {residual_around({layer}, node)};
    }
  }

  std::vector<Layer> read_nested(const JsonReader& list) const {
    std::vector<Layer> layers = Reader(store_, values_, true).read(list.items());
    if (layers.empty()) throw list.fault(tr("expected at least one layer"));
    return layers;
  }

  static Residual residual_around(std::vector<Layer> branch, const JsonReader& node) {
    const float scale = node.find("scale") ? read_fraction(node["scale"]) : 1;
    if (scale == 0) throw node.fault(tr("{0} must be more than 0", "scale"));
    if (branch.front().inputs() != branch.back().outputs()) {
      throw node.fault(
          tr("a residual connection needs as many outputs as inputs, but has {0} and {1}",
             branch.back().outputs(), branch.front().inputs()));
    }
    return {std::move(branch), scale};
  }

  static float read_fraction(const JsonReader& node) {
    if (node.number() < 0 || node.number() > 1)
      throw node.fault(tr("expected a number from 0 to 1"));
    return static_cast<float>(node.number());
  }

  std::vector<float> add_row(const std::optional<JsonReader>& node, size_t width, float usual = 0) {
    std::vector<float> row = node ? get_tensor(store_, *node, 1).values : std::vector(width, usual);
    if (node) require_count(*node, width, row.size());
    values_.insert(values_.end(), row.begin(), row.end());
    values_.resize(padded(values_.size()));
    return row;
  }

  Dense read_block(const JsonReader& node) {
    const Tensor weights = get_tensor(store_, node["weights"], 2);
    const Dense block{.inputs = weights.shape[1],
                      .outputs = weights.shape[0],
                      .has_bias = node.find("bias").has_value(),
                      .offset = values_.size()};
    values_.resize(block.span_of({0, block.inputs}).end);
    for (size_t i = 0; i < weights.values.size(); ++i)
      block.weights(values_.data())(i % block.inputs, i / block.inputs) = weights.values[i];
    if (block.has_bias) add_row(node["bias"], block.outputs);
    return block;
  }

  Convolution read_convolution(const JsonReader& node) {
    node.allow_only({"type", "image", "size", "padding", "stride", "weights", "bias"});
    const ImageShape image = read_image(node["image"]);
    ConvolutionShape shape{image, count_within(node["size"], 1, largest_side)};
    if (const auto padding = node.find("padding"))
      shape.padding = count_within(*padding, 0, shape.size - 1);
    if (const auto stride = node.find("stride"))
      shape.stride = count_within(*stride, 1, largest_side);
    count_within(node["size"], 1, std::min(image.height, image.width) + 2 * shape.padding);
    const Dense filters = read_block(node);
    require_count(node["weights"], shape.terms(), filters.inputs);
    return {shape, filters};
  }

  Kan read_kan(const JsonReader& node) {
    node.allow_only({"type", "order", "low", "high", "weights"});
    const size_t order = count_within(node["order"], 1, SplineShape::highest_order);
    const size_t inputs = get_tensor(store_, node["low"], 1).values.size();
    const Dense edges = read_block(node);
    if (edges.inputs % inputs != 0 || edges.inputs / inputs < order + 2) {
      throw node["weights"].fault(
          tr("each of the {0:input|inputs} needs as many numbers in a row as the others, and at "
             "least {1}",
             inputs, order + 2));
    }
    const std::vector<float> low = add_row(node["low"], inputs);
    if (!std::ranges::equal(low, add_row(node["high"], inputs), std::less()))
      throw node["high"].fault(tr("each must be above its low"));
    return {inputs, edges.outputs, {edges.inputs / inputs - order - 1, order}};
  }

  Mixture read_mixture(const JsonReader& node) {
    node.allow_only({"type", "top_k", "balance", "gate", "experts"});
    node["gate"].allow_only({"weights", "bias"});
    Mixture mixture{read_block(node["gate"])};
    mixture.top_k = count_within(node["top_k"], 1, mixture.gate.outputs);
    if (const auto balance = node.find("balance")) mixture.balance = read_fraction(*balance);
    for (const JsonReader& list : node["experts"].items()) {
      const std::vector<Layer>& expert = mixture.experts.emplace_back(read_nested(list));
      if (expert.front().inputs() != mixture.gate.inputs ||
          expert.back().outputs() != mixture.experts[0].back().outputs()) {
        throw list.fault(
            tr("each expert needs as many inputs as the gate, and as many outputs as the others"));
      }
    }
    if (mixture.experts.size() != mixture.gate.outputs)
      throw node["gate"].fault(tr("the gate needs a row of weights for each expert"));
    return mixture;
  }

  LayerNorm read_layer_norm(const JsonReader& node, size_t width) {
    add_row(node.find("scale"), width, 1);
    add_row(node.find("shift"), width);
    return LayerNorm(width);
  }

  // For a block that is written as it is stored, with a row for each of its inputs.
  void add_rows(const JsonReader& node, const Dense& block) {
    const Tensor rows = get_tensor(store_, node, 2);
    require_count(node, block.inputs, rows.shape[0]);
    require_count(node, block.outputs, rows.shape[1]);
    for (auto row = rows.values.begin(); row != rows.values.end();) {
      const auto first = std::exchange(row, row + static_cast<ptrdiff_t>(block.outputs));
      values_.insert(values_.end(), first, row);
      values_.resize(padded(values_.size()));
    }
  }

  Tokenizer read_tokenizer(const JsonReader& node) {
    const size_t width = get_tensor(store_, node["positions"], 2).shape[1];
    std::optional<Tokenizer> tokenizer;
    if (const auto list = node.find("columns")) {
      if (node.find("image") || node.find("patch"))
        throw list->fault(tr("a transformer has either columns, or an image and a patch"));
      std::vector<size_t> columns;
      for (const JsonReader& count : list->items())
        columns.push_back(count_within(count, 0, INT32_MAX));
      tokenizer.emplace(columns, width);
    } else {
      const ImageShape image = read_image(node["image"]);
      tokenizer.emplace(PatchShape{image, count_within(node["patch"], 1, largest_side)}, width);
    }
    if (tokenizer->tokens() > Tokenizer::most_tokens)
      throw node.fault(tr("a Transformer takes at most {0} tokens", Tokenizer::most_tokens));
    add_rows(node["embeddings"], tokenizer->embeddings);
    add_rows(node["positions"], tokenizer->positions);
    return *tokenizer;
  }

  Dense read_square(const JsonReader& node, size_t width) {
    node.allow_only({"weights", "bias"});
    const Dense dense = read_block(node);
    require_count(node["weights"], width, dense.outputs);
    require_count(node["weights"], width, dense.inputs);
    return dense;
  }

  // In the flat buffer, all its attention comes before any of its feed-forward layers.
  Transformer read_transformer(const JsonReader& node) {
    if (!values_.empty() || is_nested_)
      throw node.fault(tr("a transformer can only be a network's first layer"));
    node.allow_only({"type", "heads", "causal", "columns", "image", "patch", "embeddings",
                     "positions", "blocks"});
    Transformer transformer{read_tokenizer(node)};
    const size_t width = transformer.tokenizer.width();
    if (const auto heads = node.find("heads")) transformer.heads = count_within(*heads, 1, width);
    if (width % transformer.heads != 0)
      throw node["heads"].fault(tr("a token's {0} numbers must divide evenly among them", width));
    if (const auto causal = node.find("causal")) transformer.causal = causal->flag();
    const std::vector<JsonReader> blocks = node["blocks"].items();
    if (blocks.empty()) throw node["blocks"].fault(tr("expected at least one block"));
    for (const JsonReader& own : blocks) {
      own.allow_only({"norm", "query", "key", "value", "output", "feed_forward"});
      TransformerBlock& block = transformer.blocks.emplace_back();
      if (const auto norm = own.find("norm")) {
        norm->allow_only({"scale", "shift"});
        block.norm = read_layer_norm(*norm, width);
      }
      block.query = read_square(own["query"], width);
      block.key = read_square(own["key"], width);
      block.value = read_square(own["value"], width);
      block.output = read_square(own["output"], width);
    }
    for (size_t b = 0; b < blocks.size(); ++b) {
      const auto list = blocks[b].find("feed_forward");
      if (!list) continue;
      const std::vector<Layer>& layers = transformer.blocks[b].feed_forward = read_nested(*list);
      if (layers.front().inputs() != width || layers.back().outputs() != width)
        throw list->fault(tr("it needs {0} inputs and as many outputs", width));
    }
    return transformer;
  }

  const Tensors& store_;
  Buffer& values_;
  bool is_nested_;
  std::vector<Layer> layers_;
  Part last_ = Part::dense;
};

}  // namespace

Network read_network(const JsonReader& document, const Tensors& store) {
  document.allow_only({"format_version", "model", "loss", "quantile", "layers", "schema",
                       "training", "checkpoint"});
  std::optional<Loss> loss;
  if (const auto named = document.find("loss")) loss = named->choice<Loss>();
  std::vector<JsonReader> nodes = document["layers"].items();
  if (!nodes.empty() && nodes.back()["type"].text() == "softmax" &&
      loss.value_or(Loss::cross_entropy) == Loss::cross_entropy) {
    nodes.back().allow_only({"type"});
    nodes.pop_back();
    loss = Loss::cross_entropy;
  }
  Buffer values;
  const std::vector<Layer> layers = Reader(store, values).read(nodes);
  if (layers.empty()) throw document["layers"].fault(tr("a network needs a layer"));
  if (layers.back().as<Convolution>() != nullptr || layers.back().without_skip().dropout > 0) {
    throw document["layers"].fault(tr("a network cannot end in a convolution or in dropout"));
  }
  if (layers.back().as<Transformer>() != nullptr)
    throw document["layers"].fault(tr("a transformer needs a layer after it"));
  if (loss == Loss::cross_entropy && layers.back().outputs() < 2) {
    throw document.fault(tr("cross_entropy needs an output for each class, so at least two"));
  }
  if (loss > Loss::squared && layers.back().outputs() > 1)
    throw document.fault(tr("the loss {0} needs a single output", name_of(*loss)));
  const double quantile = loss == Loss::quantile ? document["quantile"].number() : 0.5;
  Network network(layers, {loss.value_or(Loss::squared), quantile});
  network.parameters() = std::move(values);
  return network;
}

// The file does not say which kind of network it holds, since that follows from its layers.
Pipeline read_weights(NetworkFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store) {
  const auto network = std::make_shared<Network>(read_network(document, store));
  if (network->has<Transformer>())
    return with_positional_schema(kind_named("transformer"), network);
  if (network->has<Kan>()) return with_positional_schema(kind_named("kan"), network);
  if (network->has<Mixture>()) return with_positional_schema(kind_named("moe"), network);
  return with_positional_schema(network->has<Convolution>() ? kind_named("cnn") : kind, network);
}

}  // namespace workings
