#pragma once

#include "base/matrix.h"
#include "base/names.h"

namespace workings {

enum class Loss { cross_entropy, squared };
constexpr auto names_of(Loss) { return name_list("cross_entropy", "squared"); }

namespace kernels {

// Row by row. The padding of `probabilities` becomes zero.
void softmax(ConstView scores, View probabilities);

struct LossBuffers {
  ConstView scores;     // the last layer's output
  ConstView targets;    // y: one-hot rows or values, with zero padding
  const float* shares;  // each row's share of the batch's loss: its weight over the batch's size
  View predictions;     // ŷ: the softmax of the scores for cross-entropy, else the scores
  View gradients;       // share × (ŷ − y), with zero padding
  float* losses;        // each row's own loss, before its share
};

void loss_and_gradient(Loss loss, const LossBuffers& buffers);

}  // namespace kernels
}  // namespace workings
