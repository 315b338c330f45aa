#pragma once

#include "families/loss.h"
#include "models/blend/blend.h"

namespace workings {

// These are the options of `compare`, whose CompareOptions explain them.
struct EnsembleOptions {
  std::optional<double> budget;
  std::vector<std::string> models;
  std::optional<std::string> candidates;
  std::optional<size_t> sample;
  std::vector<double> lengths;
  std::optional<size_t> folds;
  // For the members.
  LossOptions loss;
  std::vector<std::string> increasing;
  std::vector<std::string> decreasing;
  std::optional<ImageShape> image;
};

struct EnsembleResult {};

// A weighted average of other models. The family has only the weights. Its members are pipelines,
// each with its own preprocessing, so they are part of the ensemble's Pipeline.
struct EnsembleFamily : Family<Blend, EnsembleOptions, EnsembleResult> {
  static Text title();
  static std::vector<Kind> kinds();
  static void bind_options(Options& options, const Kind& kind, OptionList& list);
  static void complete_options(Options& options, const OptionContext& context);
  static Traits traits(const Options& options, const Kind& kind);
  static std::vector<OptionValues> candidates(const Options& options, const Kind& kind,
                                              const TrainingSet& set);
  static Fit fit(const Options& options, const FitRequest& request, Notes& notes);
  static Text describe(const Model& model);
};

}  // namespace workings
