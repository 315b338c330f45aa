#pragma once

#include "base/progress.h"
#include "kernels/loss.h"
#include "models/model.h"
#include "models/shapley/query.h"

namespace workings {

enum class LinearKind { perceptron, logistic, linear, linear_svm };
constexpr auto names_of(LinearKind) {
  return name_list("perceptron", "logistic", "linear", "linear-svm");
}

// score = w·x + b. Two classes share one score, which is positive for the second class; more
// classes have a score each. In logistic regression the scores are logits.
class LinearModel {
 public:
  // `parameters` has a row for each score: a weight for each input, then the bias.
  LinearModel(LinearKind kind, size_t inputs, std::vector<double> parameters)
      : kind_(kind), inputs_(inputs), parameters_(std::move(parameters)) {}

  static size_t scores_for(size_t classes) { return classes <= 2 ? 1 : classes; }

  LinearKind kind() const { return kind_; }
  size_t scores() const { return parameters_.size() / (inputs_ + 1); }
  std::span<const double> weights(size_t score) const {
    return {&parameters_[score * (inputs_ + 1)], inputs_};
  }
  double bias(size_t score) const { return parameters_[score * (inputs_ + 1) + inputs_]; }

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return kind_ == LinearKind::linear ? 1 : std::max<size_t>(2, scores()); }
  bool gives_probabilities() const { return kind_ == LinearKind::logistic; }
  std::string weights_hash() const;
  Predictions predict(const Features& features, std::span<const Row> rows) const;
  // A feature adds its weight times its distance from the background's mean.
  ShapleyValues shapley_values(const ShapleyQuery& query) const;

 private:
  LinearKind kind_;
  size_t inputs_;
  std::vector<double> parameters_;
};

struct LinearSettings {
  double tolerance;
  size_t max_iterations;
  bool has_bias = true;
  ProgressListener listener;
  // Least squares also treats columns as collinear if they differ only by decimal rounding.
  bool allows_for_rounding = false;
};

struct LinearFit {
  LinearModel model;
  size_t iterations = 0;
  bool converged = true;
};

// The regularization of a linear classifier: ρ‖w‖₁ + ½(1 − ρ)‖w‖², where ρ is `l1_ratio`.
struct LinearPenalty {
  double c = 1;
  double l1_ratio = 0;
  // If it is given, a bias is regularized as the weight of a constant feature of this value, as in
  // LIBLINEAR.
  std::optional<double> bias_feature;
};

// Minimizes the penalty + C × Σ cross-entropy by L-BFGS, from zero or from `start`. It stops when
// no entry of the mean loss's gradient, taken on standardized features, exceeds the tolerance.
LinearFit fit_logistic(const Examples& examples, const Rows& rows, const LinearPenalty& penalty,
                       const LinearSettings& settings, const LinearModel* start = nullptr);

struct LinearSvmProblem {
  LinearPenalty penalty;   // its bias is always regularized, by default with a feature of 1
  bool is_squared = true;  // the plain hinge loss takes no L1 penalty
  std::vector<double> positive_weights;  // as in PerceptronSettings
  uint64_t seed = 0;
};

// Minimizes the penalty + C × Σ the hinge loss, or its square, for each class against the rest.
LinearFit fit_linear_svm(const Examples& examples, const Rows& rows,
                         const LinearSvmProblem& problem, const LinearSettings& settings);

// Minimizes mean ½(ŷ − y)² + ½λ₂‖w‖² + λ₁‖w‖₁: least squares, ridge, lasso or elastic net.
LinearFit fit_least_squares(const Examples& examples, const Rows& rows, double l1, double l2,
                            const LinearSettings& settings, bool is_nonnegative = false);

// Minimizes the mean loss + ½λ₂‖w‖² by L-BFGS: Poisson, gamma or quantile regression.
LinearFit fit_generalized(const Examples& examples, const Rows& rows, LossFunction loss, double l2,
                          const LinearSettings& settings);

}  // namespace workings
