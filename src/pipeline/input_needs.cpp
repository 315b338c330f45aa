// What each kind of model needs of its training set.
#include "pipeline/kinds.h"
#include "pipeline/training_set.h"

namespace workings {

InputNeeds input_needs(const TrainOptions& options) {
  constexpr size_t default_clusters = 8;
  const Kind& kind = kind_of(options.model);
  const bool is_linear =
      options.model == ModelKind::linear ||
      (options.model == ModelKind::mlp && options.network.hidden.empty()) ||
      (options.model == ModelKind::svm && options.svm.kernel == KernelKind::linear);
  return {.raw = has_trees(options.model),
          .extrapolation = options.svm.one_class ? Extrapolation::anomaly
                           : is_linear           ? Extrapolation::linear
                                                 : Extrapolation::clip,
          .image = options.model == ModelKind::cnn,
          .image_shape = options.network.image,
          .task = kind.task,
          .scales_target = kind.scales_target,
          .clusters = options.kmeans.clusters.value_or(default_clusters),
          .one_class = options.svm.one_class};
}

TrainingSet make_training_set(const Table& table, const TrainOptions& options, const Schema* fixed,
                              Notes& notes, const Split* fold) {
  const TrainingSetOptions set_options{options.columns, input_needs(options),
                                       options.holdout.value_or(0), options.seed,
                                       options.class_weight.has_value()};
  return make_training_set(table, set_options, fixed, notes, fold);
}

}  // namespace workings
