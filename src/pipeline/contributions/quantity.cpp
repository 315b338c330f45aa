#include "pipeline/contributions/quantity.h"

namespace workings {
namespace {

// Exact values are those of the model's scores. A sigmoid, a softmax or a calibration after them
// would mix the columns' contributions again.
Units units_of(const Pipeline& pipeline, bool is_exact) {
  if (pipeline.schema.target.task == Task::regression) return Units::target;
  const bool is_probability =
      is_exact ? pipeline.model.score_traits().are_probabilities && !pipeline.decision.calibration
               : pipeline.gives_probabilities();
  return is_probability ? Units::probability : Units::score;
}

}  // namespace

ExplainedQuantity::ExplainedQuantity(const Pipeline& pipeline)
    : is_exact_(pipeline.model.has_exact_shapley_values() &&
                pipeline.schema.target.link == Link::identity),
      units_(units_of(pipeline, is_exact_)),
      class_pairs_(pipeline.model.score_traits().class_pairs),
      has_two_classes_(pipeline.schema.target.classes.size() == 2) {}

double ExplainedQuantity::value(const Predictions& predictions, size_t row, size_t of_class) const {
  if (units_ == Units::target) return predictions.values[row];
  if (units_ == Units::probability) return predictions.probabilities(row, of_class);
  const Matrix& scores = predictions.scores;
  // A single score is the second class's.
  if (scores.cols() == 1)
    return of_class == 0 && has_two_classes_ ? -scores(row, 0) : scores(row, 0);
  if (class_pairs_.empty()) return scores(row, of_class);
  // One-vs-one: the mean of the class's scores against each other class.
  double sum = 0;
  double pairs = 0;
  for (size_t p = 0; p < class_pairs_.size(); ++p) {
    const auto [first, second] = class_pairs_[p];
    if (first != of_class && second != of_class) continue;
    sum += first == of_class ? scores(row, p) : -scores(row, p);
    ++pairs;
  }
  return pairs > 0 ? sum / pairs : 0;
}

}  // namespace workings
