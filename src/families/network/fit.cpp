#include <algorithm>
#include <bit>

#include "families/fit.h"
#include "models/network/arena.h"
#include "models/network/edges.h"
#include "models/network/init.h"
#include "models/network/rbm.h"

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

NetworkOptions tuned_for(NetworkOptions options, size_t rows) {
  const size_t batch = rows < 20'000 ? std::clamp<size_t>(std::bit_floor(rows / 6), 16, 128) : 256;
  if (!options.batch) options.batch = BatchSize{batch};
  // The decay acts on every step, so long epochs need less of it.
  const auto halvings = static_cast<int>(std::bit_width(rows / 50'000));
  if (!options.weight_decay) options.weight_decay = std::ldexp(0.5, -halvings);
  return options;
}

// With the defaults filled in.
NetworkOptions network_options(const FitRequest& request) {
  const size_t rows = request.set.rows.train.size();
  NetworkOptions options = std::get<NetworkOptions>(request.options.family);
  options = with_defaults(request.options.is_tuned() ? tuned_for(options, rows) : options, rows);
  options.image = request.set.image;
  require_usage(!options.image || options.preprocessing.embedding_bins.value_or(0) == 0,
                tr("--embedding is for the columns of a table, and not for pictures"));
  const Schema& schema = request.set.schema;
  for (size_t input = 0; options.transformer.blocks > 0 && input < schema.inputs.size(); ++input)
    options.transformer.columns.push_back(schema.input_width(input));
  return options;
}

Network starting_network(const FitRequest& request, const NetworkOptions& options) {
  if (const auto* start = request.start_as<Network>()) return *start;
  const TrainingSet& set = request.set;
  const uint64_t seed = request.options.seed;
  Network network = make_network(set.examples, options, seed);
  if (options.pretrain)
    pretrain(network, set.examples.features, set.rows.train, seed, request.listener);
  return network;
}

Fit fit_so_far(std::shared_ptr<const Network> network, size_t step, const Trainer& trainer,
               const FitRequest& request) {
  return {std::move(network), network_options(request), NetworkResult{trainer.epochs()},
          trainer.rows().train.size(), step};
}

void run_to_the_end(Epoch& state, const FitRequest& request) {
  Trainer& trainer = state.trainer;
  constexpr size_t many_parameters = 500'000;
  const double spacing = trainer.network().parameters().size() < many_parameters ? 1.05 : 2;
  History* history = request.history;
  const auto keep = [&](size_t epoch, const Network& network) {
    history->add(epoch, std::make_shared<Network>(network));
  };
  if (history != nullptr) keep(0, trainer.ready_network());
  while (!trainer.stopped()) {
    trainer.step();
    if (request.is_time_up && trainer.is_between_epochs() && request.is_time_up()) trainer.stop();
    if (history != nullptr && history->is_due(trainer.epochs(), spacing))
      keep(trainer.epochs(), trainer.model());
    const bool is_wanted = goes_on(request.listener, trainer.progress());
    const Checkpoints& checkpoints = request.checkpoints;
    if (checkpoints.save && !trainer.stopped() && (!is_wanted || checkpoints.is_due()))
      checkpoints.save(fit_so_far(std::make_shared<Network>(trainer.network()), trainer.steps(),
                                  trainer, request),
                       trainer.state());
    if (!is_wanted) return;
    if (request.after_epoch && trainer.is_between_epochs() && !request.after_epoch(state)) return;
  }
  if (history == nullptr) return;
  keep(trainer.epochs(), trainer.model());
  history->kept = trainer.result_step() / trainer.steps_per_epoch();
  history->rows = trainer.rows();
  history->overfitting_remedy = tr("--early-stopping or --l2 helps.");
  keep(history->kept, trainer.result());
}

NetworkOptions without_validation(NetworkOptions options, size_t best_epoch) {
  // With no best epoch to pick, the steps must shrink to nothing, or the last would be noise. Twice
  // the epochs then make up for half the mean learning rate. Averaged weights have no such noise.
  const bool decays = options.optimizer != Optimizer::lbfgs &&
                      !(options.averages_weights && options.schedule == Schedule::constant);
  if (decays) options.schedule = Schedule::linear;
  options.epochs = std::max(options.grid.size(), (decays ? 2 : 1) * best_epoch);
  options.early_stopping = false;
  return options;
}

}  // namespace

std::vector<size_t> expert_loads(const Network& network, const Examples& examples,
                                 const Rows& rows) {
  const Communicator& communicator = *examples.communicator;
  std::vector<size_t> loads(network.layers()[0].as<Mixture>()->experts.size());
  for_predicted_blocks(network, examples.features, communicator.shard().local_rows(rows), false,
                       [&](const Arena& arena, Range block) {
                         const ConstView mask = arena.buffer("top_k_mask1");
                         for (size_t r = 0; r < block.size(); ++r) {
                           for (size_t e = 0; e < mask.cols; ++e)
                             loads[e] += mask(r, e) > 0 ? 1 : 0;
                         }
                       });
  for (size_t& load : loads) load = communicator.total(load);
  return loads;
}

void Epoch::keep() {
  kept = std::make_shared<Network>(trainer.pruned(trainer.network()));
  kept_step = trainer.steps();
}

std::unique_ptr<Trainer> make_trainer(const FitRequest& request) {
  const NetworkOptions options = network_options(request);
  auto trainer = std::make_unique<Trainer>(starting_network(request, options), request.set.examples,
                                           request.set.rows.train, options, request.options.seed,
                                           request.options.device, request.validation);
  trainer->stop_early_on(validation_loss_for(request));
  return trainer;
}

Fit NetworkFamily::fit(const Options&, const FitRequest& request, Notes& notes) {
  const std::unique_ptr<Trainer> trainer = make_trainer(request);
  if (request.checkpoints.resumed != nullptr) trainer->resume(*request.checkpoints.resumed);
  if (std::ranges::count(trainer->network().layers(), Activation::step, &Layer::activation) > 0) {
    notes.emplace_back(
        NoteCode::training,
        tr("a step function's derivative is 0, so only the layers after it can learn"));
  }
  Epoch state{request.set, *trainer};
  run_to_the_end(state, request);
  Fit fit = state.kept ? fit_so_far(state.kept, state.kept_step, *trainer, request)
                       : fit_so_far(std::make_shared<Network>(trainer->result()),
                                    trainer->result_step(), *trainer, request);
  if (!trainer->stopped()) return fit;
  fit.stopped = name_of(*trainer->stopped());
  fit.ending = describe_ending(*trainer);
  const size_t best = std::max<size_t>(1, fit.step / trainer->steps_per_epoch());
  fit.length = {.run = trainer->epochs(), .best = best, .wanted = best};
  auto& used = std::get<NetworkOptions>(fit.options);
  if (request.is_time_up && used.epochs) used.epochs = trainer->epochs();
  if (!trainer->rows().held_out.empty()) fit.options_for_all_rows = without_validation(used, best);
  const auto& network = fit.model.get<Network>();
  auto& result = std::get<Result>(fit.result);
  if (network.has<Kan>()) result.edges = count_edges(network);
  if (network.layers()[0].as<Mixture>() == nullptr) return fit;
  result.expert_loads = expert_loads(network, request.set.examples, trainer->rows().train);
  if (const auto idle = std::ranges::count(result.expert_loads, 0); idle > 0) {
    notes.emplace_back(NoteCode::training, tr("no training row is routed to {0} of the experts; "
                                              "raise --balance, or use fewer --experts",
                                              idle));
  }
  return fit;
}

std::vector<NamedResult> NetworkFamily::name_results(const Result& result) {
  std::vector<NamedResult> named{{"epochs", result.epochs}};
  if (result.edges) named.push_back({"edges", *result.edges});
  if (result.expert_loads.empty()) return named;
  named.push_back({"least_expert_rows", std::ranges::min(result.expert_loads)});
  named.push_back({"most_expert_rows", std::ranges::max(result.expert_loads)});
  return named;
}

}  // namespace workings
