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
  set->image = options.traits().inputs.image_shape;
  return std::move(*set);
}

Retraining::Retraining(const Pipeline& pipeline, const ReplayRequest& replay)
    : options(recorded_options(pipeline)),
      request{set, options, replay.start != nullptr ? &replay.start->model : nullptr,
              replay.listener} {
  const Model* start = request.start;
  if (pipeline.training->start_hash != (start != nullptr ? start->weights_hash() : "")) {
    throw Error(start == nullptr
                    ? tr("the training went on from another model, which a replay needs{?; name it "
                         "with --from}")
                    : tr("the model's training did not start from the one that --from names"));
  }
  set = same_training_set(pipeline, replay.table, "--step");
}

Error too_few_steps(size_t steps) {
  return Error(tr("the training took only {0:step|steps}", steps));
}

}  // namespace workings
