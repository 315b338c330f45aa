#include <algorithm>

#include "base/strings.h"
#include "models/network/init.h"
#include "models/network/trainer.h"
#include "pipeline/fit.h"

namespace workings {
namespace {

Text describe_ending(const Trainer& trainer) {
  const size_t best = trainer.result_step() / trainer.steps_per_epoch();
  const size_t validating = trainer.rows().set_aside.size();
  const Text epochs = tr("{0:epoch|epochs}", trainer.epochs());
  const Text kept = validating > 0
                        ? tr("kept epoch {0}, the best on {1} validation rows", best, validating)
                        : tr("kept epoch {0}", best);
  switch (trainer.stopped().value()) {
    case Stopped::early_stopping: return tr("stopped early after {0}; {1}", epochs, kept);
    case Stopped::converged: return tr("the loss stopped falling after {0}; {1}", epochs, kept);
    case Stopped::epoch_limit: return tr("reached the limit of {0}; {1}", epochs, kept);
    case Stopped::epochs: break;
  }
  return best == trainer.epochs() ? epochs : tr("{0}; {1}", epochs, kept);
}

}  // namespace

Fit fit_network(const FitRequest& request, Notes& notes) {
  const auto& [set, given, start, listener] = request;
  TrainOptions options = given;
  options.network = with_defaults(options.network, set.rows.kept.size());
  Trainer trainer(start != nullptr ? dynamic_cast<const Network&>(*start)
                                   : make_mlp(set.examples, options.network, options.seed),
                  set.examples, set.rows.kept, options.network, options.seed);
  if (std::ranges::count(trainer.network().layers(), Activation::step, &Dense::activation) > 0) {
    notes.push_back(tr("a step has no slope, so only the layers after it can learn"));
  }
  while (!trainer.stopped()) {
    trainer.step();
    if (listener) listener(trainer.progress());
  }
  return {.model = std::make_shared<Network>(trainer.result()),
          .options = options,
          .rows = trainer.rows().kept.size(),
          .step = trainer.result_step(),
          .counts = {{"epochs", trainer.epochs()}},
          .stopped = name_of(trainer.stopped().value()),
          .ending = describe_ending(trainer)};
}

Text describe_network(const Model& model) {
  const auto& network = dynamic_cast<const Network&>(model);
  std::vector<std::string> stages{std::to_string(network.inputs())};
  for (const Dense& layer : network.layers()) {
    stages.push_back(std::to_string(layer.outputs));
    if (layer.activation != Activation::identity) stages.back() += " " + name_of(layer.activation);
  }
  if (network.gives_probabilities()) stages.back() += " softmax";
  return tr("{0}; {1:parameter|parameters}", join(stages, " → "), network.parameter_count());
}

}  // namespace workings
