#include "explain/families/kmeans.h"

#include "explain/clusters.h"

namespace workings {

Worksheet prediction_sheet(const Centroids& model, const RowSubject& subject, Worksheet&&) {
  return nearest_centroid_sheet(subject.source, subject.features, subject.request.rows, model);
}

// A step is an iteration of Lloyd's algorithm, in the best of the runs.
ReplayedStep replay_step(const Centroids& model, const Pipeline& pipeline,
                         const ReplayRequest& request) {
  constexpr size_t max_iterations_shown = 6;
  const Retraining again(pipeline, request);
  const size_t first = request.step - 1;
  const KmeansFit fit =
      fit_kmeans(kmeans_training(again.request),
                 {first, first + (request.and_the_rest ? max_iterations_shown : 1)});
  if (fit.watched.empty()) throw too_few_steps(fit.iterations);
  return {iterations_sheet(replay_source(pipeline, request.table), again.set, fit, request.step),
          tr("One of {0:iteration|iterations}", fit.iterations),
          fit.model.weights_hash() == model.weights_hash()};
}

}  // namespace workings
