#pragma once

#include "base/examples.h"

namespace workings {

// All but the first two are for a regression alone; see maths/regression_loss.h.
enum class Loss { cross_entropy, squared, absolute, poisson, gamma, quantile };
constexpr auto names_of(Loss) {
  return name_list("cross_entropy", "squared", "absolute", "poisson", "gamma", "quantile");
}

struct LossFunction {
  constexpr LossFunction(Loss own = Loss::squared, double own_quantile = 0.5)
      : kind(own), quantile(own_quantile) {}

  Loss kind;
  double quantile;  // that the quantile loss aims at

  bool operator==(const LossFunction&) const = default;
  Link link() const {
    return kind == Loss::poisson || kind == Loss::gamma ? Link::log : Link::identity;
  }
  // Whether its minimum is a quantile of the targets. It then has no curvature.
  bool is_piecewise_linear() const { return kind == Loss::absolute || kind == Loss::quantile; }
};

namespace kernels {

// Row by row. The padding of `probabilities` becomes zero.
void softmax(ConstView logits, View probabilities);

struct LossBuffers {
  ConstView outputs;     // of the last layer: logits, or predicted values
  ConstView targets;     // y: one-hot rows or values, with zero padding
  const float* weights;  // each row's weight in the batch's loss: sample weight / batch size
  View predictions;      // ŷ: the softmax of the outputs for cross-entropy, else the outputs
  View gradients;        // weight × ∂L/∂output, with zero padding
  float* losses;         // each row's loss, unweighted
};

void loss_and_gradient(LossFunction loss, const LossBuffers& buffers);

}  // namespace kernels
}  // namespace workings
