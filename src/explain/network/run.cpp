#include "explain/network/run.h"

#include "explain/family.h"
#include "kernels/gather.h"
#include "models/network/rbm.h"

namespace workings {
namespace {

NetworkRun record_next_step(Trainer& trainer) {
  NetworkRun run{trainer.ready_network()};
  trainer.step(&run.recording);
  run.rows.assign(trainer.last_batch().begin(), trainer.last_batch().end());
  run.rule = trainer.last_rule();
  run.step = trainer.updates();
  if (const auto& average = trainer.average()) {
    run.average_weight = average->weight_at(trainer.steps());
    run.average_period = average->period();
  }
  return run;
}

}  // namespace

NetworkRun record_prediction(const Network& network, const Features& features, const Rows& rows,
                             const Predictions& predictions) {
  NetworkRun run{.network = network, .rows = rows, .answers = predictions.values};
  network.predict(features, rows, &run.recording);
  return run;
}

NetworkRun record_learning(const Network& network, const Target& target, Features features,
                           const Rows& rows, const std::vector<double>& targets,
                           NetworkOptions options, uint64_t seed, const OptimizerState& memory) {
  Examples examples{std::move(features), target.task, target.classes.size()};
  examples.targets.resize(row_count(examples.features));
  for (size_t r = 0; r < rows.size(); ++r) examples.targets[rows[r]] = target.scaled(targets[r]);
  options.epochs = 1;
  options.batch = BatchSize{};
  options.grid.clear();
  Trainer trainer(network, examples, rows, with_defaults(options, rows.size()), seed);
  trainer.set_optimizer_state(memory);
  NetworkRun run = record_next_step(trainer);
  run.answers = targets;
  return run;
}

NetworkRun record_pretraining(const Network& network, const Features& features, const Rows& rows,
                              const NetworkOptions& options, uint64_t seed) {
  const Dense* first = network.layers()[0].without_skip().as<Dense>();
  if (first == nullptr || first->activation != Activation::sigmoid) throw cannot_pretrain();
  NetworkRun run{.network = network,
                 .rows = rows,
                 .rule = UpdateRule{.learning_rate = with_defaults(options, 1).rate.value_or(0)}};
  run.binary_inputs = suits_binary_units(features, rows);
  Matrix x(rows.size(), first->inputs);
  kernels::gather(features, rows, x.view());
  Buffer parameters = network.parameters();
  Rbm(*first, run.binary_inputs, rows.size())
      .step(x.view(), Random(seed, Stream::pretraining).bits(), *run.rule, parameters.data(),
            &run.recording);
  return run;
}

NetworkRun record_step(const Pipeline& pipeline, const ReplayRequest& request) {
  const Retraining again(pipeline, request);
  const TrainingRecord& record = *pipeline.training;
  const std::unique_ptr<Trainer> owned = make_trainer(again.request);
  Trainer& trainer = *owned;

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
      reproduced = trainer.pruned(trainer.model()).weights_hash() == pipeline.model.weights_hash();
    }
    if (request.listener) request.listener(trainer.progress());
  }
  if (!run) throw too_few_steps(trainer.steps());
  const std::vector<double>& offsets = again.set.examples.offsets;
  for (const Row row : run->rows) {
    run->answers.push_back(pipeline.schema.target.without_trend(
        again.set.truth[row], offsets.empty() ? 0 : offsets[row]));
  }
  run->epoch = divide_up(request.step, trainer.steps_per_epoch());
  run->reproduced = reproduced;
  return std::move(*run);
}

}  // namespace workings
