#include "base/strings.h"
#include "families/fit.h"

namespace workings {

Text KmeansFamily::title() { return tr("k-means"); }

std::vector<Kind> KmeansFamily::kinds() { return {{"kmeans"}}; }

void KmeansFamily::bind_options(Options& options, const Kind&, OptionList& list) {
  list.add_fixed_by_start("clusters", options.clusters, "K",
                          tr("How many clusters to find (default: 8)"));
  list.add_fixed_by_start("starts", options.starts, "N",
                          tr("Keep the best of this many runs (default: 10; 3 from 10,000 rows)"));
  list.add("tol", options.tolerance);
  list.begin(OptionGroup::hidden);
  list.add("most-iterations", options.max_iterations);
}

void KmeansFamily::complete_options(Options& options, const OptionContext& context) {
  forbid_together(context.given.contains("class-weight"), "--class-weight", "--model kmeans");
  require_between("--clusters", options.clusters, 1);
  require_between("--starts", options.starts, 1);
  require_positive("--tol", options.tolerance);
  require_positive("--most-iterations", options.max_iterations);
}

Traits KmeansFamily::traits(const Options& options, const Kind&) {
  constexpr size_t default_clusters = 8;
  return {
      .inputs = {.task = Task::clustering, .clusters = options.clusters.value_or(default_clusters)},
      .can_warm_start = true};
}

// Clusters have no target to be scored against.
std::vector<OptionValues> KmeansFamily::candidates(const Options&, const Kind&,
                                                   const TrainingSet&) {
  return {};
}

KmeansTraining kmeans_training(const FitRequest& request) {
  constexpr size_t many_rows = 10'000;
  const TrainingSet& set = request.set;
  const auto& options = std::get<KmeansOptions>(request.options.family);
  KmeansTraining training{.examples = set.examples,
                          .rows = set.rows.train,
                          .clusters = set.examples.classes,
                          .start = request.start_as<Centroids>(),
                          .seed = request.options.seed,
                          .listener = request.listener};
  if (request.start == nullptr)
    training.starts = options.starts.value_or(training.rows.size() < many_rows ? 10 : 3);
  training.tolerance = options.tolerance.value_or(training.tolerance);
  training.max_iterations = options.max_iterations.value_or(training.max_iterations);
  if (training.rows.size() >= training.clusters) return training;
  throw Error(tr("{0} clusters need as many rows, and there are {1}; lower --clusters",
                 training.clusters, training.rows.size()));
}

Fit KmeansFamily::fit(const Options& options, const FitRequest& request, Notes&) {
  const KmeansTraining training = kmeans_training(request);
  const KmeansFit found = fit_kmeans(training);
  const Options used{training.clusters, training.starts, training.tolerance,
                     options.max_iterations};
  Result result{found.iterations, found.inertia};
  if (found.total_inertia > 0) result.explained = 1 - found.inertia / found.total_inertia;
  Fit fit{std::make_shared<Centroids>(found.model), used, result, training.rows.size()};
  fit.end_after(found.iterations, found.converged);
  if (result.explained) {
    fit.ending =
        tr("{0}; the clusters explain {1} of the variance", fit.ending, percent(*result.explained));
  }
  return fit;
}

std::vector<NamedResult> KmeansFamily::name_results(const Result& result) {
  std::vector<NamedResult> named{{"iterations", result.iterations},
                                 {"inertia", std::vector{result.inertia}}};
  if (result.explained) named.push_back({"explained", *result.explained});
  return named;
}

Text KmeansFamily::describe(const Model& model) {
  return tr("{0} centroids in {1:dimension|dimensions}", model.outputs(), model.inputs());
}

}  // namespace workings
