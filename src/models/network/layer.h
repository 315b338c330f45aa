#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernels/image.h"
#include "kernels/spline.h"
#include "models/network/dense.h"

// What a network is made of. Every learned number lies in a block that has a Dense's layout.
namespace workings {

// One dense layer that looks at every patch of an image in turn; then max-pooling.
struct Convolution {
  Sweep sweep;
  Dense filters;  // a neuron for each

  ImageShape result() const { return sweep.pooled(filters.outputs); }
};

// A function on each edge, w·silu(x) + Σ cₖBₖ(x); the outputs only add.
struct Kan {
  Kan(size_t inputs, size_t outputs, SplineShape spline_shape)
      : shape(spline_shape),
        edges{inputs * shape.per_input(), outputs, false},
        ends{2, inputs, false} {}

  // In `edges`. After an input's last spline comes its silu.
  size_t row_of(size_t input, size_t spline) const { return input * shape.per_input() + spline; }

  SplineShape shape;
  Dense edges;
  Dense ends;  // of each input's grid, low and high; not trained
};

// A softmax gate wakes the top k experts, and the output is their sum, weighted by the gate.
struct Mixture {
  Dense gate;
  std::vector<std::vector<Dense>> experts;  // all of one shape
  size_t top_k = 2;
  float balance = 0.1F;  // the weight of the loss that spreads the rows among the experts
};

// γ(z − μ)/√(σ² + ε) + β, and then the activation.
struct BatchNorm {
  static constexpr double epsilon = 1e-5;
  static constexpr double momentum = 0.1;

  explicit BatchNorm(size_t width, Activation activation = Activation::identity)
      : scale{1, width, true, activation}, running{2, width, false} {}

  Dense scale;    // γ is its one weight, and β its bias
  Dense running;  // the mean and the variance, for prediction; not trained
};

enum class Role { weights, unpenalised, untrained };

// A core, then whichever of the rest it has, in this order.
struct Layer {
  std::variant<Dense, Convolution, Kan, Mixture> core;
  std::optional<BatchNorm> norm;  // only after a Dense, which then has no activation of its own
  float dropout = 0;
  float skip = 0;  // unless 0, the output is x + skip × F(x). Only after a square Dense

  template <class Core>
  const Core* as() const {
    return std::get_if<Core>(&core);
  }
  size_t inputs() const;
  size_t outputs() const;
  Activation activation() const;
  size_t multiplications() const;  // for one row

  // Calls `visit(block, role)` for each block, in the order of the flat buffer.
  template <class Self, class Visit>
  static void for_blocks(Self& layer, const Visit& visit) {
    if (auto* dense = std::get_if<Dense>(&layer.core)) visit(*dense, Role::weights);
    if (auto* convolution = std::get_if<Convolution>(&layer.core))
      visit(convolution->filters, Role::weights);
    if (auto* kan = std::get_if<Kan>(&layer.core)) {
      visit(kan->edges, Role::weights);
      visit(kan->ends, Role::untrained);
    }
    if (auto* mixture = std::get_if<Mixture>(&layer.core)) {
      visit(mixture->gate, Role::weights);
      for (auto& expert : mixture->experts) {
        for (auto& dense : expert) visit(dense, Role::weights);
      }
    }
    if (!layer.norm) return;
    visit(layer.norm->scale, Role::unpenalised);
    visit(layer.norm->running, Role::untrained);
  }
};

}  // namespace workings
