#pragma once

#include "base/progress.h"
#include "kernels/update.h"
#include "models/network/network.h"

namespace workings {

// A restricted Boltzmann machine whose weights and hidden biases are a dense layer's, so that
// training it initializes that layer. Its visible units are binary, or else Gaussian.
class Rbm {
 public:
  Rbm(const Dense& layer, bool binary, size_t batch_rows);

  // One step of contrastive divergence on these rows. Records "x", "h", "draws", "sample",
  // "x_back", "h_back" and, laid out as the layer alone, "gradients" and "new_parameters".
  void step(ConstView x, uint64_t seed, const UpdateRule& rule, float* parameters,
            Recorder* recorder = nullptr);

 private:
  size_t offset_;
  Dense up_;  // at offset 0
  Activation visible_;
  Matrix down_;    // Wᵀ
  Matrix inputs_;  // the rows, then their reconstructions
  Matrix hidden_;  // for each of those
  Matrix draws_;
  Matrix sample_;
  Buffer gradients_, velocity_;
  Buffer visible_bias_, visible_gradient_, visible_velocity_;
  Buffer factors_;
};

// Whether every value is from 0 to 1, and so may stand for a binary unit's probability.
bool suits_binary_units(const Features& features, const Rows& rows);

// Trains each hidden layer in turn as an RBM, on the outputs of the layers before it.
void pretrain(Network& network, const Features& features, const Rows& rows, uint64_t seed,
              const ProgressListener& listener);

}  // namespace workings
