#include "explain/families/linear.h"

#include "explain/network/sheet.h"
#include "explain/perceptron.h"

namespace workings {
namespace {

// A linear model is drawn as a network of one layer.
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

}  // namespace

Worksheet prediction_sheet(const LinearModel& model, const RowSubject& subject, Worksheet&&) {
  NetworkRun run{.network = as_one_layer(model),
                 .rows = subject.request.rows,
                 .answers = subject.predictions.values};
  record_linear(subject.features, subject.predictions, run);
  return network_sheet(subject.source, run, subject.request.style);
}

std::optional<Worksheet> learning_sheet(const LinearModel& model, const RowSubject& subject) {
  const RowRequest& request = subject.request;
  if (request.pretrain || model.kind() != LinearKind::perceptron) refuse_to_learn(request);
  const std::vector<double>& labels = subject.labels;
  Examples examples{subject.features, Task::classification, model.outputs(),
                    std::vector<double>(row_count(subject.features))};
  for (size_t r = 0; r < labels.size(); ++r) examples.targets[request.rows[r]] = labels[r];
  PerceptronSettings settings{
      .max_epochs = 1, .shuffle = false, .start = &model, .watch_every_row = labels.size() > 1};
  settings.rate = request.update.rate.value_or(settings.rate);
  const PerceptronFit fit =
      fit_perceptron(examples, request.rows, settings, {}, {0, labels.size()});
  if (fit.watched.empty()) return std::nullopt;
  return perceptron_sheet(subject.source, examples, request.rows, fit, settings.watch_every_row);
}

// A perceptron's step is an update, so only the rows that it misclassifies count.
ReplayedStep replay_step(const LinearModel& model, const Pipeline& pipeline,
                         const ReplayRequest& request) {
  constexpr size_t max_updates_shown = 16;
  if (model.kind() != LinearKind::perceptron) refuse_to_replay();
  const Retraining again(pipeline, request);
  const TrainingSet& set = again.set;
  const size_t first = request.step - 1;
  const PerceptronFit fit = fit_perceptron(
      set.examples, set.rows.train, perceptron_settings(again.request), request.listener,
      {first, first + (request.and_the_rest ? max_updates_shown : 1)});
  if (fit.watched.empty()) throw too_few_steps(fit.updates);
  return {
      perceptron_sheet(replay_source(pipeline, request.table), set.examples, set.rows.train, fit),
      tr("One of {0:update|updates}", fit.updates),
      fit.model.weights_hash() == model.weights_hash()};
}

}  // namespace workings
