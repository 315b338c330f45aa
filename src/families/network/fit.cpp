#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "models/network/arena.h"
#include "models/network/edges.h"
#include "models/network/init.h"
#include "models/network/rbm.h"
#include "pipeline/fit.h"

namespace workings {
namespace {

Text describe_ending(const Trainer& trainer) {
  const size_t best = trainer.result_step() / trainer.steps_per_epoch();
  const size_t validating = trainer.rows().held_out.size();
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

Fit fit_so_far(Network network, size_t step, const Trainer& trainer, const FitRequest& request) {
  Fit fit{.model = std::make_shared<Network>(std::move(network)),
          .options = request.options,
          .rows = trainer.rows().train.size(),
          .step = step,
          .counts = {{"epochs", trainer.epochs()}}};
  fit.options.network = network_options(request);
  return fit;
}

void run_to_the_end(Trainer& trainer, const FitRequest& request) {
  constexpr size_t many_parameters = 500'000;
  const double spacing = trainer.network().parameters().size() < many_parameters ? 1.05 : 2;
  History* history = request.history;
  const auto keep = [&](size_t epoch, const Network& network) {
    history->add(epoch, std::make_shared<Network>(network));
  };
  if (history != nullptr) keep(0, trainer.ready_network());
  while (!trainer.stopped()) {
    trainer.step();
    if (history != nullptr && history->is_due(trainer.epochs(), spacing))
      keep(trainer.epochs(), trainer.network());
    const bool is_wanted = goes_on(request.listener, trainer.progress());
    const Checkpoints& checkpoints = request.checkpoints;
    if (checkpoints.save && !trainer.stopped() && (!is_wanted || checkpoints.is_due()))
      checkpoints.save(fit_so_far(trainer.network(), trainer.steps(), trainer, request),
                       trainer.state());
    if (!is_wanted) return;
    if (request.after_epoch && trainer.is_between_epochs() && !request.after_epoch(trainer)) return;
  }
  if (history == nullptr) return;
  keep(trainer.epochs(), trainer.network());
  history->kept = trainer.result_step() / trainer.steps_per_epoch();
  history->rows = trainer.rows();
  keep(history->kept, trainer.result());
}

std::string describe_dense(const Dense& dense) {
  return std::to_string(dense.outputs) +
         (dense.activation == Activation::identity ? "" : " " + name_of(dense.activation));
}

Text describe_layer(const Layer& outer);

Text describe_sequence(const std::vector<Layer>& layers) {
  return Text::in_each([&](Language language) {
    std::vector<std::string> steps;
    for (const Layer& layer : layers) steps.push_back(describe_layer(layer).in(language));
    return join(steps, " → ");
  });
}

Text describe_core(const Layer& layer) {
  if (const auto* residual = layer.as<Residual>())
    return tr("residual ({0})", describe_sequence(residual->branch));
  if (const auto* convolution = layer.as<Convolution>()) {
    const auto [height, width, channels] = convolution->result();
    return fmt::format("conv {}×{}×{}", height, width, describe_dense(convolution->filters));
  }
  if (const auto* mixture = layer.as<Mixture>()) {
    return tr("{0} of {1:expert|experts} ({2})", mixture->top_k, mixture->experts.size(),
              describe_sequence(mixture->experts[0]));
  }
  return describe_dense({.outputs = layer.outputs(), .activation = layer.activation()});
}

Text describe_layer(const Layer& outer) {
  const Layer& layer = outer.without_skip();
  std::vector<Text> extras;
  if (layer.norm) extras.push_back(tr("batch norm"));
  if (layer.dropout > 0) extras.push_back(tr("dropout {0}", as_written(layer.dropout)));
  if (outer.skip() != 0) extras.push_back(tr("skip"));
  return extras.empty() ? describe_core(layer)
                        : tr("{0} ({1})", describe_core(layer), list_of(extras));
}

// A run of equal layers is written once.
std::string describe_layers(const Network& network, Language language) {
  std::vector<std::string> layers;
  for (const Layer& layer : network.layers()) layers.push_back(describe_layer(layer).in(language));
  std::string line = std::to_string(network.inputs());
  for (auto first = layers.begin(); first != layers.end();) {
    const auto run =
        std::find_if(first, layers.end(), [&](const auto& other) { return other != *first; }) -
        first;
    line += " → " + (run > 2 ? fmt::format("{} × [{}]", run, *first) : *first);
    first += run > 2 ? run : 1;
  }
  return network.gives_probabilities() ? line + " softmax" : line;
}

}  // namespace

std::vector<size_t> expert_loads(const Network& network, const Features& features, const Rows& rows,
                                 const Communicator& communicator) {
  std::vector<size_t> loads(network.layers()[0].as<Mixture>()->experts.size());
  for_predicted_blocks(network, features, communicator.shard().local_rows(rows), false,
                       [&](const Arena& arena, Range block) {
                         const ConstView awake = arena.buffer("top_k_mask1");
                         for (size_t r = 0; r < block.size(); ++r) {
                           for (size_t e = 0; e < awake.cols; ++e)
                             loads[e] += awake(r, e) > 0 ? 1 : 0;
                         }
                       });
  for (size_t& load : loads) load = communicator.total(load);
  return loads;
}

NetworkOptions network_options(const FitRequest& request) {
  NetworkOptions options = with_defaults(request.options.network, request.set.rows.train.size());
  options.image = request.set.image;
  return options;
}

Network starting_network(const FitRequest& request) {
  if (request.start != nullptr) return dynamic_cast<const Network&>(*request.start);
  const TrainingSet& set = request.set;
  const uint64_t seed = request.options.seed;
  Network network = make_network(set.examples, network_options(request), seed);
  if (request.options.network.pretrain)
    pretrain(network, set.examples.features, set.rows.train, seed, request.listener);
  return network;
}

Fit fit_network(const FitRequest& request, Notes& notes) {
  const TrainingSet& set = request.set;
  Trainer trainer(starting_network(request), set.examples, set.rows.train, network_options(request),
                  request.options.seed, request.options.device);
  if (request.checkpoints.resumed != nullptr) trainer.resume(*request.checkpoints.resumed);
  if (std::ranges::count(trainer.network().layers(), Activation::step, &Layer::activation) > 0) {
    notes.push_back(tr("a step has no slope, so only the layers after it can learn"));
  }
  run_to_the_end(trainer, request);
  Fit fit = fit_so_far(trainer.result(), trainer.result_step(), trainer, request);
  if (!trainer.stopped()) return fit;
  fit.stopped = name_of(*trainer.stopped());
  fit.ending = describe_ending(trainer);
  const auto network = std::static_pointer_cast<const Network>(fit.model);
  if (network->has<Kan>()) fit.counts["edges"] = count_edges(*network);
  if (network->layers()[0].as<Mixture>() == nullptr) return fit;
  const std::vector<size_t> loads = expert_loads(*network, set.examples.features,
                                                 trainer.rows().train, *set.examples.communicator);
  fit.counts["least_expert_rows"] = std::ranges::min(loads);
  fit.counts["most_expert_rows"] = std::ranges::max(loads);
  if (const auto idle = std::ranges::count(loads, 0); idle > 0) {
    notes.push_back(tr(
        "no training row wakes {0} of the experts; raise --balance, or use fewer --experts", idle));
  }
  return fit;
}

Text describe_network(const Model& model) {
  const auto& network = dynamic_cast<const Network&>(model);
  Text shape = Text::in_each([&](Language language) { return describe_layers(network, language); });
  if (const auto* kan = network.layers()[0].as<Kan>()) {
    shape = tr("{0}; {1:edge|edges} of order {2} on {3:interval|intervals}", shape,
               count_edges(network), kan->shape.order, kan->shape.intervals);
  }
  return tr("{0}; {1:parameter|parameters}", shape, network.parameter_count());
}

}  // namespace workings
