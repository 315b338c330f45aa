#include "pipeline/replay.h"

namespace workings {

TrainOptions recorded_options(const Pipeline& pipeline) {
  if (!pipeline.training) {
    throw Error(tr("the model has no training to replay; --label shows a step on one row"));
  }
  return parse_options(pipeline.training->options, !pipeline.training->start_hash.empty());
}

TrainingSet same_training_set(const Pipeline& pipeline, const Table& table, const char* option) {
  const TrainOptions options = recorded_options(pipeline);
  const auto refusal = [&](const Text& cause) {
    return error_at({table.file},
                    tr("{0} needs the data that the model was trained on, but {1}", option, cause));
  };
  std::optional<TrainingSet> set;
  try {
    Notes repeated;
    set = make_training_set(table, options, &pipeline.schema, repeated);
  } catch (const Error& error) {
    throw refusal(error.message());
  }
  if (set->hash() != pipeline.training->data_hash) throw refusal(tr("these rows differ from it"));
  set->image = options.network.image;
  return std::move(*set);
}

TrainingSet training_set_again(const Pipeline& pipeline, const ReplayRequest& request) {
  const Pipeline* start = request.start;
  if (pipeline.training &&
      pipeline.training->start_hash != (start != nullptr ? start->model->weights_hash() : "")) {
    throw Error(start == nullptr
                    ? tr("the model went on from another one; name that one with --from")
                    : tr("the model's training did not start from the one that --from names"));
  }
  return same_training_set(pipeline, request.table, "--step");
}

Error too_few_steps(size_t steps) {
  return Error(tr("the training took only {0:step|steps}", steps));
}

PerceptronFit replay_perceptron(const Pipeline& pipeline, const TrainingSet& set,
                                const ReplayRequest& request) {
  constexpr size_t most_watched = 16;
  const size_t first = request.step - 1;
  PerceptronFit fit =
      fit_perceptron(set.examples, set.rows.train, perceptron_settings(recorded_options(pipeline)),
                     request.listener, {first, first + (request.and_the_rest ? most_watched : 1)});
  if (fit.watched.empty()) throw too_few_steps(fit.updates);
  return fit;
}

SolverReplay replay_solver(const Pipeline& pipeline, const TrainingSet& set,
                           const ReplayRequest& request) {
  const SvmTraining training =
      svm_training({set, recorded_options(pipeline), nullptr, request.listener});
  SolverReplay replay{train_svm(training)};
  size_t before = 0;
  for (const Solution& solution : replay.fit.solutions) {
    if (request.step - before <= solution.iterations) {
      replay.step = watch_iteration(training, replay.pair, request.step - before);
      return replay;
    }
    before += solution.iterations;
    ++replay.pair;
  }
  throw too_few_steps(before);
}

SplitReplay replay_split(const Pipeline& pipeline, const TrainingSet& set,
                         const ReplayRequest& request) {
  const ForestTraining training =
      forest_training({set, recorded_options(pipeline), nullptr, request.listener});
  SplitReplay replay{fit_forest(training).model, training.options.criterion.value()};
  size_t before = 0;
  for (const Tree& tree : replay.model.parts().trees) {
    if (request.step - before < tree.leaves()) {
      replay.split = watch_split(training, replay.tree, request.step - before - 1);
      return replay;
    }
    before += tree.leaves() - 1;
    ++replay.tree;
  }
  throw too_few_steps(before);
}

KmeansFit replay_kmeans(const Pipeline& pipeline, const TrainingSet& set,
                        const ReplayRequest& request) {
  constexpr size_t most_watched = 6;
  const size_t first = request.step - 1;
  const Model* start = request.start != nullptr ? request.start->model.get() : nullptr;
  KmeansFit fit =
      fit_kmeans(kmeans_training({set, recorded_options(pipeline), start, request.listener}),
                 {first, first + (request.and_the_rest ? most_watched : 1)});
  if (fit.watched.empty()) throw too_few_steps(fit.iterations);
  return fit;
}

}  // namespace workings
