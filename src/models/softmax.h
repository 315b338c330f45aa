#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace workings {

// pᵢ = exp(zᵢ) / Σ exp(zⱼ). The largest logit is subtracted first, so that exp cannot overflow.
inline void softmax(std::span<const double> logits, std::span<double> probabilities) {
  const double largest = std::ranges::max(logits);
  double sum = 0;
  for (size_t c = 0; c < logits.size(); ++c)
    sum += probabilities[c] = std::exp(logits[c] - largest);
  for (double& probability : probabilities) probability /= sum;
}

}  // namespace workings
