#include "pipeline/network_run.h"

#include "kernels/gather.h"
#include "models/network/rbm.h"

namespace workings {
namespace {

const Network& network_of(const Pipeline& pipeline) {
  return dynamic_cast<const Network&>(*pipeline.model);
}

// The same weights, for drawing.
Network as_one_layer(const LinearModel& model) {
  const bool one_score = model.scores() == 1;
  const Activation activation =
      model.gives_probabilities() && one_score ? Activation::sigmoid : Activation::identity;
  Network network({{Dense{model.inputs(), model.scores(), true, activation}}},
                  model.gives_probabilities() && !one_score ? Loss::cross_entropy : Loss::squared);
  const Dense& layer = *network.layers()[0].as<Dense>();
  float* parameters = network.parameters().data();
  for (size_t s = 0; s < model.scores(); ++s) {
    for (size_t k = 0; k < model.inputs(); ++k)
      layer.weights(parameters)(k, s) = static_cast<float>(model.weights(s)[k]);
    layer.bias(parameters)[s] = static_cast<float>(model.bias(s));
  }
  return network;
}

// A linear model's own results, under a network's names.
void record_linear(const Features& features, const Predictions& predictions, NetworkRun& run) {
  for (const Row row : run.rows) run.recording.keep("x", dense_row(features, row));
  Matrix y_hat = predictions.scores;
  // One score has the probability of the second class.
  for (size_t r = 0; r < y_hat.rows() && predictions.probabilities.cols() > 0; ++r) {
    const float* last = predictions.probabilities.view().row(r) + predictions.probabilities.cols();
    std::copy(last - y_hat.cols(), last, y_hat.view().row(r));
  }
  run.recording.keep("z1", predictions.scores.view());
  run.recording.keep("a1", (run.network.gives_probabilities() ? predictions.scores : y_hat).view());
  run.recording.keep("y_hat", y_hat.view());
}

NetworkRun record_next_step(Trainer& trainer) {
  NetworkRun run{trainer.ready_network()};
  trainer.step(&run.recording);
  run.rows.assign(trainer.last_batch().begin(), trainer.last_batch().end());
  run.rule = trainer.last_rule();
  run.step = trainer.updates();
  return run;
}

}  // namespace

NetworkRun record_prediction(const Pipeline& pipeline, const Table& table, const Features& features,
                             const Rows& rows) {
  const Predictions predictions = predict_rows(pipeline, table, features, rows);
  const auto* linear = dynamic_cast<const LinearModel*>(pipeline.model.get());
  NetworkRun run{.network = linear != nullptr ? as_one_layer(*linear) : network_of(pipeline),
                 .rows = rows,
                 .answers = predictions.values};
  if (linear != nullptr) {
    record_linear(features, predictions, run);
  } else {
    run.network.predict(features, rows, &run.recording);
  }
  return run;
}

NetworkRun record_learning(const Pipeline& pipeline, Features features, const Rows& rows,
                           const std::vector<double>& targets, NetworkOptions options,
                           uint64_t seed, const OptimizerState& memory) {
  const Target& described = pipeline.schema.target;
  Examples examples{std::move(features), described.task, described.classes.size()};
  examples.targets.resize(row_count(examples.features));
  for (size_t r = 0; r < rows.size(); ++r)
    examples.targets[rows[r]] = described.scaling.apply(targets[r]);
  options.epochs = 1;
  options.batch = BatchSize{};
  options.grid.clear();
  Trainer trainer(network_of(pipeline), examples, rows, with_defaults(options, rows.size()), seed);
  trainer.set_optimizer_state(memory);
  NetworkRun run = record_next_step(trainer);
  run.answers = targets;
  return run;
}

NetworkRun record_pretraining(const Pipeline& pipeline, const Features& features, const Rows& rows,
                              const NetworkOptions& options, uint64_t seed) {
  const auto* network = dynamic_cast<const Network*>(pipeline.model.get());
  const Dense* first =
      network != nullptr ? network->layers()[0].without_skip().as<Dense>() : nullptr;
  if (first == nullptr || first->activation != Activation::sigmoid) {
    throw Error(tr("pretraining needs a network whose first layer is dense, with a sigmoid"));
  }
  NetworkRun run{.network = *network,
                 .rows = rows,
                 .rule = UpdateRule{.learning_rate = with_defaults(options, 1).rate.value_or(0)}};
  run.binary_inputs = suits_binary_units(features, rows);
  Matrix x(rows.size(), first->inputs);
  kernels::gather(features, rows, x.view());
  Buffer parameters = network->parameters();
  Rbm(*first, run.binary_inputs, rows.size())
      .step(x.view(), Random(seed, Stream::pretraining).bits(), *run.rule, parameters.data(),
            &run.recording);
  return run;
}

NetworkRun record_step(const Pipeline& pipeline, const ReplayRequest& request) {
  const TrainOptions options = recorded_options(pipeline);
  const TrainingRecord& record = *pipeline.training;
  const TrainingSet set = training_set_again(pipeline, request);
  const FitRequest again{set, options,
                         request.start != nullptr ? request.start->model.get() : nullptr,
                         request.listener};
  Trainer trainer(starting_network(again), set.examples, set.rows.train, network_options(again),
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
      reproduced =
          trainer.pruned(trainer.network()).weights_hash() == pipeline.model->weights_hash();
    }
    if (request.listener) request.listener(trainer.progress());
  }
  if (!run) throw too_few_steps(trainer.steps());
  for (const Row row : run->rows) run->answers.push_back(set.truth[row]);
  run->epoch = divide_up(request.step, trainer.steps_per_epoch());
  run->reproduced = reproduced;
  return std::move(*run);
}

}  // namespace workings
