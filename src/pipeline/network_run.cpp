#include "pipeline/network_run.h"

#include "models/network/init.h"
#include "models/network/trainer.h"
#include "pipeline/training_set.h"

namespace workings {
namespace {

const Network& network_of(const Pipeline& pipeline) {
  return dynamic_cast<const Network&>(*pipeline.model);
}

NetworkRun record_next_step(Trainer& trainer) {
  NetworkRun run{trainer.network()};
  trainer.step(&run.recording);
  run.rows.assign(trainer.last_batch().begin(), trainer.last_batch().end());
  run.rule = trainer.last_rule();
  run.step = trainer.steps();
  return run;
}

void require_same_start(const TrainingRecord& record, const Pipeline* start) {
  if (record.start_hash == (start != nullptr ? start->model->weights_hash() : "")) return;
  throw Error(start == nullptr
                  ? tr("the model went on from another one; name that one with --from")
                  : tr("the model's training did not start from the one that --from names"));
}

TrainingSet training_set_again(const Pipeline& pipeline, const Table& table,
                               const TrainOptions& options) {
  const auto refusal = [&](const Text& cause) {
    return error_at({table.file},
                    tr("--step needs the data that the model was trained on, but {0}", cause));
  };
  std::optional<TrainingSet> set;
  try {
    Notes repeated;
    set = make_training_set(table, options, &pipeline.schema, repeated);
  } catch (const Error& error) {
    throw refusal(error.message());
  }
  if (set->hash() != pipeline.training->data_hash) throw refusal(tr("these rows differ from it"));
  return std::move(*set);
}

}  // namespace

NetworkRun record_prediction(const Pipeline& pipeline, const Table& table, const Features& features,
                             Row row) {
  NetworkRun run{.network = network_of(pipeline), .rows = {row}};
  run.answers = predict_rows(pipeline, table, features, run.rows).values;
  run.network.predict(features, run.rows, &run.recording);
  return run;
}

NetworkRun record_learning(const Pipeline& pipeline, Features features, Row row, double target,
                           NetworkOptions options) {
  const Target& described = pipeline.schema.target;
  const Examples examples{std::move(features), described.task, described.classes.size(),
                          std::vector(row + size_t{1}, described.scaling.apply(target))};
  options.epochs = 1;
  Trainer trainer(network_of(pipeline), examples, {row}, with_defaults(options, 1), 0);
  NetworkRun run = record_next_step(trainer);
  run.answers = {target};
  return run;
}

TrainOptions recorded_options(const Pipeline& pipeline) {
  if (!pipeline.training) {
    throw Error(tr("the model has no training to replay; --label shows a step on one row"));
  }
  return parse_options(pipeline.training->options, !pipeline.training->start_hash.empty());
}

NetworkRun record_step(const Pipeline& pipeline, const ReplayRequest& request) {
  const TrainOptions options = recorded_options(pipeline);
  const TrainingRecord& record = *pipeline.training;
  require_same_start(record, request.start);
  const TrainingSet set = training_set_again(pipeline, request.table, options);
  Trainer trainer(request.start != nullptr ? network_of(*request.start)
                                           : make_mlp(set.examples, options.network, options.seed),
                  set.examples, set.rows.kept, with_defaults(options.network, set.rows.kept.size()),
                  options.seed);

  // Only the saved weights can prove that this is the same run, so it goes on as far as them.
  std::optional<NetworkRun> run;
  bool reproduced = false;
  while (!trainer.stopped() && trainer.steps() < std::max(request.step, record.step)) {
    if (trainer.steps() + 1 == request.step) {
      run = record_next_step(trainer);
    } else {
      trainer.step();
    }
    if (trainer.steps() == record.step) {
      reproduced = trainer.network().weights_hash() == pipeline.model->weights_hash();
    }
    if (request.listener) request.listener(trainer.progress());
  }
  if (!run) throw Error(tr("the training took only {0:step|steps}", trainer.steps()));
  for (const Row row : run->rows) run->answers.push_back(set.truth[row]);
  run->epoch = divide_up(run->step, trainer.steps_per_epoch());
  run->reproduced = reproduced;
  return std::move(*run);
}

}  // namespace workings
