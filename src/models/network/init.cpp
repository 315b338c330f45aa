#include "models/network/init.h"

#include <cmath>

#include "models/network/architecture.h"
#include "models/network/trainer.h"

namespace workings {
namespace {

// Kaiming's and LeCun's scales preserve the variance from one activation to the next. The first and
// last layers are not between two, and there Xavier's smaller weights generalise better.
Init init_for(Activation activation, bool between_activations) {
  switch (activation) {
    case Activation::step:
    case Activation::sigmoid:
    case Activation::tanh:
    case Activation::identity: return Init::xavier;
    case Activation::selu: return Init::lecun;
    default: return between_activations ? Init::kaiming : Init::xavier;
  }
}

// The first layer's edges start as small multiples of silu, and later layers' as straight lines. So
// a KAN first learns an additive model; with random splines it gets stuck in local minima.
void initialize_kan(const Kan& kan, bool is_first, Init init, Random& random, float* parameters) {
  constexpr double small = 0.1;
  const Dense as_dense{kan.ends.outputs, kan.edges.outputs};
  const View weights = kan.edges.weights(parameters);
  for (size_t i = 0; i < as_dense.inputs; ++i) {
    kan.ends.weights(parameters)(0, i) = -1;
    kan.ends.weights(parameters)(1, i) = 1;
    for (size_t j = 0; j < as_dense.outputs; ++j) {
      const double drawn = draw_weight(init, as_dense, random);
      if (is_first) {
        weights(kan.row_of(i, kan.shape.splines()), j) = static_cast<float>(small * drawn);
        continue;
      }
      const double slope = std::copysign(1 / std::sqrt(as_dense.inputs), drawn);
      for (size_t k = 0; k < kan.shape.splines(); ++k) {
        weights(kan.row_of(i, k), j) = static_cast<float>(
            slope * (2 * kan.shape.peak_of(k) / static_cast<double>(kan.shape.intervals) - 1));
      }
    }
  }
}

// Only the layer's own parameters, and not those of layers nested in it. A block counts as the
// network's first if it has `first_inputs` inputs.
void initialize(const Layer& layer, size_t first_inputs, Init init, Random& random,
                float* parameters) {
  if (const auto* kan = layer.as<Kan>())
    return initialize_kan(*kan, layer.inputs() == first_inputs, init, random, parameters);
  Layer::for_own_blocks(layer, [&](const Dense& block, Role role) {
    const View weights = block.weights(parameters);
    if (role != Role::weights) {
      // γ and the running variance start at 1.
      std::fill_n(weights.row(weights.rows - 1), weights.cols, 1.0F);
      return;
    }
    const bool is_first = block.inputs == first_inputs;
    const bool chooses = init == Init::automatic || init == Init::small;
    const Init chosen = chooses ? init_for(layer.activation(), !is_first) : init;
    // A network that starts close to a constant has no random function to unlearn.
    const bool is_last = layer.activation() == Activation::identity;
    const double scale = init != Init::small ? 1 : is_first ? 0.3 : is_last ? 0.1 : 1;
    for (size_t r = 0; r < weights.rows; ++r) {
      for (size_t c = 0; c < weights.cols; ++c)
        weights(r, c) = static_cast<float>(scale * draw_weight(chosen, block, random));
    }
  });
}

// A feature's embedding starts on the scale of a position's, however many features there are.
void initialize_transformer(const Layer& layer, Init init, Random& random, float* parameters) {
  const Tokenizer& tokenizer = layer.as<Transformer>()->tokenizer;
  Layer::for_layers(layer, [&](const Layer& each) {
    initialize(each, tokenizer.width(), init, random, parameters);
    const auto* kan = each.as<Kan>();
    if (kan == nullptr) return;
    // After a layer norm, nearly all values lie within three standard deviations of 0.
    for (float& end : kan->ends.weights(parameters).storage()) end *= 3;
  });
  for (const Dense& block : {tokenizer.embeddings, tokenizer.positions}) {
    const View rows = block.weights(parameters);
    const Dense shape{tokenizer.patches ? tokenizer.patches->terms() : tokenizer.width(), 1};
    for (size_t r = 0; r < rows.rows; ++r) {
      for (size_t c = 0; c < rows.cols; ++c)
        rows(r, c) = static_cast<float>(draw_weight(Init::fan_in, shape, random));
    }
  }
}

}  // namespace

double draw_weight(Init init, const Dense& layer, Random& random) {
  const auto in = static_cast<double>(layer.inputs);
  const auto out = static_cast<double>(layer.outputs);
  switch (init) {
    case Init::automatic:
    case Init::small:
    case Init::xavier: return random.uniform(-1, 1) * std::sqrt(6 / (in + out));
    case Init::fan_in: return random.uniform(-1, 1) / std::sqrt(in);
    case Init::kaiming: return random.normal() * std::sqrt(2 / in);
    case Init::lecun: break;
  }
  return random.normal() / std::sqrt(in);
}

Network make_network(const Examples& examples, const NetworkOptions& options, uint64_t seed) {
  const bool classifies = examples.task == Task::classification;
  std::vector<Layer> layers =
      build_layers(options, feature_count(examples.features), classifies ? examples.classes : 1);
  // Drawing the weights of a network that is too large to train would take many seconds.
  const size_t size = assign_offsets(layers);
  require_memory(static_cast<double>(size * sizeof(float)) +
                 Trainer::bytes_needed(size, options.optimizer));
  Network network(std::move(layers), classifies ? Loss::cross_entropy : options.loss.function());
  for (size_t l = 0; l < network.layers().size(); ++l) {
    const Layer& outer = network.layers()[l];
    Random random(seed, Stream::weights, l);
    if (outer.as<Transformer>() != nullptr) {
      initialize_transformer(outer, options.init, random, network.parameters().data());
      continue;
    }
    Layer::for_layers(outer, [&](const Layer& layer) {
      initialize(layer, l == 0 ? outer.inputs() : 0, options.init, random,
                 network.parameters().data());
    });
  }
  return network;
}

}  // namespace workings
