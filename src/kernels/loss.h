#pragma once

#include "base/matrix.h"
#include "base/names.h"

namespace workings {

enum class Loss { cross_entropy, squared };
constexpr auto names_of(Loss) { return name_list("cross_entropy", "squared"); }

namespace kernels {

// Row by row. The padding of `probabilities` becomes zero.
void softmax(ConstView logits, View probabilities);

struct LossBuffers {
  ConstView outputs;     // of the last layer: logits, or predicted values
  ConstView targets;     // y: one-hot rows or values, with zero padding
  const float* weights;  // each row's weight in the batch's loss: sample weight / batch size
  View predictions;      // ŷ: the softmax of the outputs for cross-entropy, else the outputs
  View gradients;        // weight × (ŷ − y), with zero padding
  float* losses;         // each row's loss, unweighted
};

void loss_and_gradient(Loss loss, const LossBuffers& buffers);

}  // namespace kernels
}  // namespace workings
