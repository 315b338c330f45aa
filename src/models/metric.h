#pragma once

#include "base/function_ref.h"
#include "models/model.h"

// The measures by which models are ranked, and by which training may stop.
namespace workings {

enum class Metric {
  log_loss,
  auc,
  average_precision,
  accuracy,
  balanced_accuracy,
  f1,
  rmse,
  mae,
  r2,
  poisson_deviance,
  pinball_loss
};
constexpr auto names_of(Metric) {
  return name_list("log_loss", "auc", "average_precision", "accuracy", "balanced_accuracy", "f1",
                   "rmse", "mae", "r2", "poisson_deviance", "pinball_loss");
}
Text describe_metric(Metric metric);

constexpr bool is_for_regression(Metric metric) { return metric >= Metric::rmse; }
constexpr bool is_about_ranking(Metric metric) {
  return metric == Metric::auc || metric == Metric::average_precision;
}
// It looks only at the predicted class, and so depends on any threshold.
constexpr bool is_about_decisions(Metric metric) {
  return metric >= Metric::accuracy && metric <= Metric::f1;
}
constexpr bool lower_is_better(Metric metric) {
  return metric == Metric::log_loss || (is_for_regression(metric) && metric != Metric::r2);
}
// 0 for a perfect model, and higher for a worse one.
constexpr double as_loss(Metric metric, double score) {
  return lower_is_better(metric) ? score : 1 - score;
}

struct Scoring {
  Metric metric;
  size_t classes = 0;
  size_t positive = 1;    // of two classes
  double quantile = 0.5;  // for the pinball loss
};

// How strongly a model of two classes puts each row in the positive one: by its odds, or else by
// its score.
std::vector<double> strengths_of(const Predictions& predictions, size_t positive);

// Scores predictions on all their rows, or on any subset of them.
class Scorer {
 public:
  // `truth` has a class's index or a value for each prediction. A negative index is a class that
  // the model lacks.
  Scorer(Scoring scoring, std::vector<double> truth, const Predictions& predictions);

  // NaN if the rows cannot tell, as those of one class cannot tell an AUC. R² is relative to the
  // variance of all the rows. With over two classes, F1 is the mean of each class's.
  double score(FunctionRef<bool(size_t)> counts) const;
  double score() const {
    return score([](size_t) { return true; });
  }

 private:
  double mean_term(FunctionRef<bool(size_t)> counts) const;
  double score_ranking(FunctionRef<bool(size_t)> counts) const;
  double score_classes(FunctionRef<bool(size_t)> counts) const;

  Scoring scoring_;
  std::vector<double> truth_;
  // For each row: its term of a mean, its strength, or its predicted class.
  std::vector<double> values_;
  Rows order_;  // by falling strength
};

}  // namespace workings
