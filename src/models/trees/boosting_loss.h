#pragma once

#include "base/function_ref.h"
#include "kernels/gradient_pairs.h"
#include "kernels/loss.h"
#include "models/model.h"

namespace workings {

// A set of rows, their raw scores F(x) so far, and the loss on them: a regression loss, or for
// classification the cross-entropy with F as the logits.
class BoostingLoss {
 public:
  // It borrows the examples and the rows.
  BoostingLoss(const Examples& examples, const Rows& own, LossFunction loss);

  // F₀, the constant that minimizes the loss.
  std::vector<double> best_constant() const;
  void start_from(const std::vector<double>& base_scores);
  // Call it whenever the scores have changed, before the gradients or the loss are asked for.
  void normalize();

  // With respect to one output's score. The other outputs' scores may be changing meanwhile.
  void compute_gradients(size_t output, Range range, kernels::GradientBlock& block) const;
  // A piecewise-linear loss has no Newton step. This is the step that minimizes it over these
  // positions in `rows`: a quantile of their residuals.
  double best_step(std::span<const Row> positions) const;
  double mean_loss() const;
  Predictions predictions() const;

  const Rows& rows;
  std::vector<std::vector<double>> scores;  // by output, then row; padded like a matrix's row

 private:
  using BlockValues = std::array<double, kernels::GradientBlock::max_rows>;

  double target(size_t r) const { return examples_.targets[rows[r]]; }
  double weight(size_t r) const {
    return examples_.weights.empty() ? 1 : examples_.weights[rows[r]];
  }
  size_t label(size_t r) const { return static_cast<size_t>(target(r)); }
  void for_each_block(FunctionRef<void(size_t block, Range rows)> work) const;
  const double* normalizers_of(Range range, BlockValues& scratch) const;

  const Examples& examples_;
  size_t classes_;
  LossFunction loss_;
  double total_weight_ = 0;
  std::vector<double> normalizers_;  // ln Σ exp(logit), kept only for more than two classes
};

}  // namespace workings
