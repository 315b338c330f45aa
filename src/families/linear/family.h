#pragma once

#include "families/loss.h"
#include "families/preprocessing.h"
#include "models/linear/perceptron.h"

namespace workings {

struct LinearOptions {
  // The perceptron's; see PerceptronSettings.
  Init init = Init::automatic;
  std::optional<double> rate;
  std::optional<size_t> epochs;
  bool no_shuffle = false;
  std::optional<size_t> patience;
  std::optional<double> min_improvement;
  bool keep_last = false;
  std::vector<double> positive_weights;

  std::optional<double> c;  // a classifier's inverse regularization strength
  double l1 = 0;            // least squares' regularization
  std::optional<double> l2;
  std::optional<double> tolerance;
  std::optional<size_t> max_iterations;
  std::optional<double> l1_ratio;  // these two are as in LinearPenalty
  std::optional<double> bias_feature;
  std::optional<size_t> max_updates;  // of a perceptron
  bool no_bias = false;
  bool plain_hinge = false;  // of a linear SVM, in place of its square
  bool nonnegative = false;  // least squares' weights
  LossOptions loss;
  PreprocessingOptions preprocessing;
};

struct LinearResult {
  size_t iterations = 0;          // for the perceptron, its epochs
  std::optional<size_t> updates;  // of the perceptron
};

// Models whose scores are w·x + b: the perceptron, logistic regression, the linear SVM and
// least squares.
struct LinearFamily : Family<LinearModel, LinearOptions, LinearResult> {
  static Text title();
  static std::vector<Kind> kinds();
  static void bind_options(Options& options, const Kind& kind, OptionList& list);
  static void complete_options(Options& options, const OptionContext& context);
  static Traits traits(const Options& options, const Kind& kind);
  static std::vector<OptionValues> candidates(const Options& options, const Kind& kind,
                                              const TrainingSet& set);
  static Fit fit(const Options& options, const FitRequest& request, Notes& notes);
  static std::vector<NamedResult> name_results(const Result& result);
  static Text describe(const Model& model);
};

PerceptronSettings perceptron_settings(const FitRequest& request);

}  // namespace workings
