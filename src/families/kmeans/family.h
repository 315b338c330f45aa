#pragma once

#include "families/family.h"
#include "models/cluster/kmeans.h"

namespace workings {

struct KmeansOptions {
  std::optional<size_t> clusters;
  std::optional<size_t> starts;
  std::optional<double> tolerance;
  std::optional<size_t> max_iterations;
};

struct KmeansResult {
  size_t iterations = 0;
  double inertia = 0;
  std::optional<double> explained;  // the fraction of the variance that lies between the clusters
};

struct KmeansFamily : Family<Centroids, KmeansOptions, KmeansResult> {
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

KmeansTraining kmeans_training(const FitRequest& request);

}  // namespace workings
