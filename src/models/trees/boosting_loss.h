#pragma once

#include "kernels/loss.h"
#include "models/model.h"
#include "models/trees/leafwise.h"

namespace workings {

// A set of rows, their raw scores F(x) so far, and the loss on them: a regression loss, or for
// classification the cross-entropy with F as the logits.
class BoostingLoss {
 public:
  BoostingLoss(const Examples& examples, Rows own, LossFunction loss);

  // F₀, the constant that minimizes the loss.
  std::vector<double> best_constant() const;
  void start_from(const std::vector<double>& base_scores);

  void compute_gradients(Range range, std::vector<GradientPairs>& pairs) const;
  // A piecewise-linear loss has no Newton step. This is the step that minimizes it over these
  // positions in `rows`: a quantile of their residuals.
  double best_step(std::span<const Row> positions) const;
  double mean_loss() const;
  Predictions predictions() const;

  Rows rows;
  std::vector<std::vector<double>> scores;  // by output, then row

 private:
  size_t label(size_t r) const { return static_cast<size_t>(targets_[r]); }
  GradientPair cross_entropy_pair(size_t r, double p, size_t c) const;
  void for_probabilities(Range range, FunctionRef<void(size_t, std::span<const double>)> use) const;

  size_t classes_;
  LossFunction loss_;
  std::vector<double> targets_;
  std::vector<double> weights_;
};

}  // namespace workings
