#pragma once

#include "kernels/panels.h"

namespace workings::kernels {

// A logistic model and the points' labels. A binary model has one logit, and the other class's is
// fixed at 0.
struct LogisticBatch {
  const Panels& points;
  const double* labels;  // for each point: the index of its class's logit, or −1 for the fixed one
  const double* weights;     // its weight in the loss; 0 for a panel's padding
  const double* parameters;  // for each logit: a weight for each feature, then the bias
  size_t logits;
};

// The cross-entropy of some panels. Writes its gradient, laid out like the parameters.
double logistic_loss(const LogisticBatch& batch, Range panels, double* gradient);

}  // namespace workings::kernels
