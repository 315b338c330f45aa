#include "base/strings.h"
#include "pipeline/fit.h"

namespace workings {

KmeansTraining kmeans_training(const FitRequest& request) {
  constexpr size_t many_rows = 10'000;
  const TrainingSet& set = request.set;
  const TrainOptions& options = request.options;
  KmeansTraining training{.examples = set.examples,
                          .rows = set.rows.train,
                          .clusters = set.examples.classes,
                          .start = dynamic_cast<const Centroids*>(request.start),
                          .seed = options.seed,
                          .listener = request.listener};
  if (request.start == nullptr)
    training.starts = options.kmeans.starts.value_or(training.rows.size() < many_rows ? 10 : 3);
  training.tolerance = options.svm.tolerance.value_or(training.tolerance);
  training.max_iterations = options.solver.most_iterations.value_or(training.max_iterations);
  if (training.rows.size() >= training.clusters) return training;
  throw Error(tr("{0} clusters need as many rows, and there are {1}; lower --clusters",
                 training.clusters, training.rows.size()));
}

Fit fit_clusters(const FitRequest& request, Notes&) {
  const KmeansTraining training = kmeans_training(request);
  const KmeansFit found = fit_kmeans(training);
  Fit fit = iterated_fit(std::make_shared<Centroids>(found.model), request.options,
                         training.rows.size(), found.iterations, found.converged);
  fit.lists["inertia"] = {found.inertia};
  fit.options.kmeans = {training.clusters, training.starts};
  fit.options.svm.tolerance = training.tolerance;
  if (found.total_inertia > 0) {
    const double share = fit.figures["explained"] = 1 - found.inertia / found.total_inertia;
    fit.ending = tr("{0}; the clusters explain {1} of the variance", fit.ending, percent(share));
  }
  return fit;
}

Text describe_clusters(const Model& model) {
  return tr("{0} centres in {1:dimension|dimensions}", model.outputs(), model.inputs());
}

}  // namespace workings
