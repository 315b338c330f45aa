#pragma once

#include "families/family.h"
#include "models/svm/training.h"

namespace workings {

struct Gamma {
  std::optional<double> value;  // empty for "scale" and "auto"
  bool is_auto = false;         // "auto" is 1 / the number of features
};

struct SvmOptions {
  KernelKind kernel = KernelKind::rbf;
  std::optional<double> c;
  std::optional<Gamma> gamma;
  std::optional<size_t> degree;
  std::optional<Signed> coef0;
  std::optional<double> nu;
  std::optional<double> epsilon;
  bool one_class = false;
  bool probability = false;
  std::optional<double> tolerance;
  std::optional<double> cache_mb;
  std::optional<size_t> max_iterations;
  bool has_serial_numbers = false;  // in the first column, as a precomputed kernel needs
  bool no_shrinking = false;
};

struct SvmResult {
  Rows support;                    // the training row of each support vector
  std::vector<size_t> iterations;  // for each one-vs-one pair
};

// Support vector machines for classification, regression and novelty detection.
struct SvmFamily : Family<Svm, SvmOptions, SvmResult> {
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
  static ScoreTraits score_traits(const Model& model);
};

SvmTraining svm_training(const FitRequest& request);

}  // namespace workings
