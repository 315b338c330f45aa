#pragma once

#include "kernels/panels.h"

namespace workings::kernels {

// A logistic model and the points' labels. With one score, a second class stands at score 0.
struct LogisticBatch {
  const Panels& points;
  const double* labels;  // for each point: the index of its score, or −1 for the class with none
  const double* shares;  // its weight in the loss; 0 for a panel's filling
  const double* parameters;  // for each score: a weight for each feature, then the bias
  size_t scores;
};

// The cross-entropy of some panels. Writes its gradient, laid out like the parameters.
double logistic_loss(const LogisticBatch& batch, Range panels, double* gradient);

}  // namespace workings::kernels
