#pragma once

#include "base/progress.h"
#include "models/model.h"

namespace workings {

enum class LinearKind { perceptron, logistic, linear };
constexpr auto names_of(LinearKind) { return name_list("perceptron", "logistic", "linear"); }

// score = w·x + b. Two classes share one score, which is positive for the second; more classes
// have one each. Logistic regression turns the scores into probabilities.
class LinearModel final : public Model {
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

  size_t inputs() const override { return inputs_; }
  size_t outputs() const override {
    return kind_ == LinearKind::linear ? 1 : std::max<size_t>(2, scores());
  }
  bool gives_probabilities() const override { return kind_ == LinearKind::logistic; }
  std::string weights_hash() const override;
  Predictions predict(const Features& features, std::span<const Row> rows) const override;

 private:
  LinearKind kind_;
  size_t inputs_;
  std::vector<double> parameters_;
};

struct LinearSettings {
  double tolerance;
  size_t most_iterations;
  bool has_bias = true;
  ProgressListener listener;
  // Least squares takes columns as collinear although they were rounded to a few digits.
  bool allows_for_rounding = false;
};

struct LinearFit {
  LinearModel model;
  size_t iterations = 0;
  bool converged = true;
};

// Minimises ½‖w‖² + C × Σ cross-entropy, until no entry of the mean loss's gradient, with the
// features standardised, exceeds the tolerance. Biases are not penalised.
LinearFit fit_logistic(const Examples& examples, const Rows& rows, double c,
                       const LinearSettings& settings);

// Minimises mean ½(ŷ − y)² + ½λ₂‖w‖² + λ₁‖w‖₁.
LinearFit fit_least_squares(const Examples& examples, const Rows& rows, double l1, double l2,
                            const LinearSettings& settings);

}  // namespace workings
