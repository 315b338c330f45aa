#pragma once

#include "pipeline/pipeline.h"

namespace workings {

enum class Units { target, probability, score };
constexpr auto names_of(Units) { return name_list("target", "probability", "score"); }

// The number that a pipeline's contributions add up to: a regression's prediction, or a class's
// probability or score.
class ExplainedQuantity {
 public:
  explicit ExplainedQuantity(const Pipeline& pipeline);

  // Whether the model's own Shapley values serve, so that nothing has to be estimated.
  bool is_exact() const { return is_exact_; }
  Units units() const { return units_; }
  // From the pipeline's final predictions. A regression ignores `of_class`.
  double value(const Predictions& predictions, size_t row, size_t of_class) const;

 private:
  bool is_exact_;
  Units units_;
  std::vector<std::pair<size_t, size_t>> class_pairs_;
  bool has_two_classes_;
};

}  // namespace workings
