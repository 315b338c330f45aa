#include "support/networks.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/network/init.h"
#include "support/reference.h"

namespace workings::test {
namespace {

class LayerDice {
 public:
  LayerDice(Random& random, size_t widest) : random_(random), widest_(widest) {}

  std::vector<Layer> layers() {
    ImageShape shape{up_to(widest_ > 6 ? 7 : 3), up_to(widest_ > 6 ? 7 : 3), up_to(2)};
    std::vector<Layer> layers;
    for (size_t left = up_to(3); left > 0; --left) {
      Layer& layer = layers.emplace_back(any_layer(shape, left == 1));
      if (left > 1 && one_in(3)) {
        auto* residual = std::get_if<Residual>(&layer.core);
        (residual != nullptr ? residual->branch[0] : layer).dropout = 0.25;
      }
      const auto* maps = layer.as<Convolution>();
      shape = maps != nullptr ? maps->result() : ImageShape{1, layer.outputs()};
    }
    return layers;
  }

 private:
  size_t up_to(size_t most) { return 1 + random_.below(most); }
  bool one_in(size_t count) { return random_.below(count) == 0; }
  size_t width() { return up_to(one_in(3) ? widest_ : 4); }
  Activation phi() { return any_of_kind<Activation>(random_); }

  Layer any_layer(ImageShape shape, bool is_last) {
    switch (random_.below(is_last ? 4 : 6)) {
      case 0: return {Kan{shape.size(), width(), {up_to(6), up_to(SplineShape::highest_order)}}};
      case 1: return {any_mixture(shape.size())};
      case 2:
      case 3: return any_dense(shape.size());
      default: return {any_convolution(shape)};
    }
  }

  Layer any_dense(size_t inputs) {
    const bool skips = one_in(2);
    const Dense dense{inputs, skips ? inputs : width(), !one_in(4), phi()};
    Layer layer = one_in(2) ? normalised(inputs, dense.outputs, dense.activation) : Layer{dense};
    return skips ? residual_of({layer}, one_in(2) ? 1 : 0.5) : layer;
  }

  Mixture any_mixture(size_t inputs) {
    std::vector<Dense> expert;
    for (size_t left = up_to(3); left > 0; --left) {
      expert.push_back({inputs, width(), !one_in(4), phi()});
      inputs = expert.back().outputs;
    }
    const size_t experts = up_to(std::min<size_t>(widest_, 10));
    Mixture mixture = mixture_of(experts, up_to(std::min<size_t>(experts, 3)), expert);
    if (one_in(4)) mixture.balance = 0;
    return mixture;
  }

  Convolution any_convolution(ImageShape image) {
    ConvolutionShape shape{image, up_to(3)};
    shape.padding = random_.below(shape.size);
    shape.size = std::min(shape.size, std::min(image.height, image.width) + 2 * shape.padding);
    shape.stride = up_to(2);
    shape.pool = up_to(std::min<size_t>({3, shape.height(), shape.width()}));
    const size_t filters = up_to(3);
    Convolution convolution = convolution_of(shape, filters, phi());
    convolution.filters.has_bias = !one_in(4);
    return convolution;
  }

  Random& random_;
  size_t widest_;
};

}  // namespace

Layer normalised(size_t inputs, size_t outputs, Activation activation) {
  return {Dense{inputs, outputs, false}, BatchNorm(outputs, activation)};
}

Convolution convolution_of(const ConvolutionShape& shape, size_t filters, Activation activation) {
  return {shape, {shape.terms(), filters, true, activation}};
}

Mixture mixture_of(size_t experts, size_t top_k, const std::vector<Dense>& expert) {
  std::vector<Layer> layers;
  for (const Dense& dense : expert) layers.push_back({dense});
  return {Dense{expert[0].inputs, experts}, std::vector(experts, layers), top_k};
}

Layer residual_of(const std::vector<Layer>& branch, float scale) {
  return {Residual{branch, scale}};
}

std::map<std::string, Layer> nested_layers(size_t width) {
  using enum Activation;
  const auto mixture = [&](const std::vector<std::vector<Layer>>& experts) {
    return Layer{Mixture{Dense{width, experts.size()}, experts}};
  };
  const auto with_dropout = [](Layer layer) {
    layer.dropout = 0.25;
    return layer;
  };
  const Layer up{Dense{width, width + 1, true, gelu}};
  const Layer down{Dense{width + 1, width, true, tanh}};
  const Layer square{Dense{width, width, false, sigmoid}};
  const Layer kan{Kan(width, width, {3, 2})};
  const Layer norm = normalised(width, width, tanh);
  const Layer convolution{convolution_of({{1, width}, 3, 1, 1}, 1, sigmoid)};
  const Layer block = residual_of({with_dropout(up), down}, 0.5);
  const Layer dense_experts = mixture({{up, down}, {up, down}, {up, down}});
  return {{"residual MLP", block},
          {"residual KAN", residual_of({kan})},
          {"residual convolution", residual_of({convolution, convolution})},
          {"residual mixture", residual_of({norm, dense_experts})},
          {"residual in a residual", residual_of({block, residual_of({square}), kan}, 0.5)},
          {"dropout after a residual", with_dropout(residual_of({with_dropout(square)}))},
          {"KAN experts", mixture({{kan}, {kan}, {kan}})},
          {"convolution experts", mixture({{convolution}, {convolution}, {convolution}})},
          {"residual experts", mixture({{block, square}, {block, square}, {block, square}})},
          {"batch norm experts", mixture({{norm, square}, {norm, square}, {norm, square}})},
          {"different experts",
           mixture({{square}, {square, kan}, {with_dropout(square)}, {convolution}, {up, down}})},
          {"mixtures as experts", mixture({{dense_experts}, {dense_experts}, {square}})}};
}

Network with_random_weights(std::vector<Layer> layers, Loss loss, Random& random) {
  Network network(std::move(layers), loss);
  for (const Layer& layer : network.layers()) {
    Layer::for_blocks(layer, [&](const Dense& block, Role role) {
      Matrix values = random_matrix(block.stored_rows(), block.outputs, random);
      // A low end or a mean, and then a high end or a variance.
      for (size_t c = 0; role == Role::untrained && c < block.outputs; ++c) {
        values(0, c) = values(0, c) / 4 - 0.6F;
        values(1, c) = values(1, c) / 4 + 0.6F;
      }
      std::ranges::copy(values.view().storage(), &network.parameters()[block.offset]);
    });
  }
  return network;
}

Network random_network(const std::vector<Dense>& layers, Loss loss, Random& random) {
  std::vector<Layer> whole;
  for (const Dense& dense : layers) whole.push_back({dense});
  return with_random_weights(whole, loss, random);
}

Network any_network(Random& random, size_t widest) {
  const std::vector<Layer> layers = LayerDice(random, widest).layers();
  const Loss loss = layers.back().outputs() > 1 ? any_loss_for_classes(random) : Loss::squared;
  return with_random_weights(layers, loss, random);
}

Network any_transformer(Random& random, FeedForward kind, size_t head_width) {
  const auto up_to = [&](size_t most) { return 1 + random.below(most); };
  const size_t heads = up_to(2);
  const size_t width = heads * (2 + up_to(head_width - 2));
  const size_t hidden = up_to(head_width);
  std::vector<size_t> columns(up_to(head_width));
  for (size_t& features : columns) features = random.below(3);
  columns[0] = up_to(2);
  const PatchShape patches{ImageShape{up_to(4), up_to(5), up_to(2)}, up_to(3)};
  Transformer transformer{
      random.below(3) == 0 ? Tokenizer(patches, width) : Tokenizer(columns, width),
      {},
      heads,
      random.below(2) == 0};
  const std::vector<Dense> mlp{{width, hidden, true, Activation::gelu_tanh}, {hidden, width}};
  std::vector<Layer> layers{{LayerNorm(width)}, {mlp[0]}, {mlp[1]}};
  if (kind == FeedForward::kan)
    layers = {layers[0], {Kan(width, hidden, {2, 2})}, {Kan(hidden, width, {2, 2})}};
  if (kind == FeedForward::moe) layers = {layers[0], {mixture_of(3, 2, mlp)}};
  if (random.below(2) == 0) layers[1].dropout = 0.25;
  for (size_t left = up_to(3); left > 0; --left) {
    const Dense square{width, width, random.below(4) > 0};
    TransformerBlock block{LayerNorm(width), square, square, square, square, layers};
    if (random.below(5) == 0) block.norm.reset();
    if (random.below(5) == 0) block.feed_forward.clear();
    transformer.blocks.push_back(block);
  }
  Network network = with_random_weights({{transformer}, {LayerNorm(width)}, {Dense{width, 3}}},
                                        Loss::cross_entropy, random);
  // Smaller weights keep the softmax, and a KAN's tangents, away from extremes.
  for (const TrainedSpan& trained : network.trained_spans()) {
    for (size_t i = trained.span.begin; trained.penalised && i < trained.span.end; ++i)
      network.parameters()[i] /= 2;
  }
  return network;
}

NetworkOptions any_update(Random& random) {
  NetworkOptions options{.optimizer = any_of_kind<Optimizer>(random)};
  options.l2 = random.below(2) == 0 ? 0.01 : 0;
  if (options.optimizer == Optimizer::lbfgs) return options;
  options.l1 = random.below(2) == 0 ? 0.3 : 0;
  options.epsilon_in_root = keeps_squares(options.optimizer) && random.below(2) == 0;
  return options;
}

std::map<std::string, OptionValues> layer_kinds() {
  return {{"batch norm", {{"hidden", "8,5"}, {"batch-norm", "true"}}},
          {"dropout", {{"hidden", "24"}, {"dropout", "0.1"}}},
          {"skip", {{"hidden", "8x3"}, {"residual", "true"}}},
          {"all three",
           {{"hidden", "17x2"}, {"batch-norm", "true"}, {"dropout", "0.1"}, {"residual", "true"}}},
          {"kan", {{"model", "kan"}, {"hidden", "4"}, {"grid", "3,5"}}},
          {"moe", {{"model", "moe"}, {"hidden", "8"}, {"experts", "3"}}},
          {"transformer",
           {{"model", "transformer"},
            {"blocks", "2"},
            {"width", "8"},
            {"heads", "2"},
            {"dropout", "0.1"}}},
          {"transformer of KANs",
           {{"model", "transformer"}, {"blocks", "1"}, {"width", "12"}, {"feed-forward", "kan"}}},
          {"transformer of mixtures on patches",
           {{"model", "transformer"},
            {"blocks", "2"},
            {"width", "8"},
            {"feed-forward", "moe"},
            {"image", "2x3"},
            {"patch", "2"}}},
          {"cnn", {{"model", "cnn"}, {"image", "2x3"}, {"filters", "12,9"}, {"hidden", "16"}}}};
}

std::unique_ptr<Trainer> trainer_for(const Examples& examples, const NetworkOptions& options,
                                     uint64_t seed) {
  const size_t rows = examples.targets.size();
  return std::make_unique<Trainer>(make_network(examples, options, seed), examples, all_rows(rows),
                                   with_defaults(options, rows), seed);
}

std::unique_ptr<Trainer> trained(const Examples& examples, const NetworkOptions& options,
                                 uint64_t seed) {
  auto trainer = trainer_for(examples, options, seed);
  while (!trainer->stopped()) trainer->step();
  return trainer;
}

double loss_of(const Network& network, const Examples& examples) {
  return mean_loss_of(network, {network.parameters().begin(), network.parameters().end()},
                      examples);
}

std::string random_numbers(size_t count, Random& random, double reach) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    text += fmt::format("{}{:.3f}", i > 0 ? "," : "", random.uniform(-reach, reach));
  }
  return text;
}

std::string csv_of(const Examples& examples) {
  const auto& x = std::get<Matrix>(examples.features);
  std::string text;
  for (size_t c = 1; c <= x.cols(); ++c) text += fmt::format("x{},", c);
  text += "y\n";
  for (size_t r = 0; r < x.rows(); ++r) {
    for (size_t c = 0; c < x.cols(); ++c) text += fmt::format("{},", x(r, c));
    text += fmt::format("{}{}\n", examples.classes > 0 ? "c" : "", examples.targets[r]);
  }
  return text;
}

}  // namespace workings::test
