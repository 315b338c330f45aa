#include "explain/families/network.h"

#include "explain/network/sheet.h"

namespace workings {

Worksheet prediction_sheet(const Network& model, const RowSubject& subject, Worksheet&&) {
  const RowRequest& request = subject.request;
  return network_sheet(
      subject.source, record_prediction(model, subject.features, request.rows, subject.predictions),
      request.style);
}

std::optional<Worksheet> learning_sheet(const Network& model, const RowSubject& subject) {
  const RowRequest& request = subject.request;
  if (request.pretrain)
    return pretraining_sheet(
        subject.source,
        record_pretraining(model, subject.features, request.rows, request.update, request.seed));
  return network_sheet(
      subject.source,
      record_learning(model, subject.source.schema.target, subject.features, request.rows,
                      subject.labels, request.update, request.seed, request.memory),
      request.style);
}

ReplayedStep replay_step(const Network&, const Pipeline& pipeline, const ReplayRequest& request) {
  const NetworkRun run = record_step(pipeline, request);
  Text subject =
      tr("A batch of {0:row|rows} in epoch {1}, with the optimizer {2}; the saved weights "
         "are from step {3}",
         run.rows.size(), run.epoch, name_of(run.rule->optimizer), pipeline.training->step);
  if (run.average_period > 1)
    subject =
        tr("{0}, and are an average that is updated every {1} steps", subject, run.average_period);
  return {network_sheet(replay_source(pipeline, request.table), run, {}), subject, run.reproduced};
}

Buffer read_optimizer_buffer(const JsonReader& node, const Model& model) {
  const Error misfit = node.fault(
      tr("it needs a row for each neuron of a dense network: the weights, then any bias"));
  const auto* network = model.find<Network>();
  if (network == nullptr) throw Error(misfit);
  Buffer memory(network->parameters().size());
  const std::vector<JsonReader> rows = node.items();
  auto row = rows.begin();
  for (const Layer& layer : network->layers()) {
    const Dense* dense = layer.without_skip().as<Dense>();
    if (dense == nullptr) throw Error(misfit);
    for (size_t j = 0; j < dense->outputs; ++j) {
      const std::vector<double> values =
          row == rows.end() ? std::vector<double>{} : (row++)->numbers();
      if (values.size() != dense->inputs + (dense->has_bias ? 1 : 0)) throw Error(misfit);
      for (size_t k = 0; k < values.size(); ++k)
        dense->weights(memory.data()).row(k)[j] =
            static_cast<float>(std::clamp(values[k], -1e30, 1e30));
    }
  }
  if (row != rows.end()) throw Error(misfit);
  return memory;
}

}  // namespace workings
