#pragma once

#include "families/family.h"
#include "models/network/trainer.h"

namespace workings {

struct NetworkResult {
  size_t epochs = 0;
  std::optional<size_t> edges;       // of a KAN, after any pruning
  std::vector<size_t> expert_loads;  // of a mixture
};

// Neural networks: the multilayer perceptron, the KAN, the mixture of experts, the CNN and the
// Transformer.
struct NetworkFamily : Family<Network, NetworkOptions, NetworkResult> {
  static Text title();
  static std::vector<Kind> kinds();
  static void bind_options(Options& options, const Kind& kind, OptionList& list);
  static void complete_options(Options& options, const OptionContext& context);
  static Traits traits(const Options& options, const Kind& kind);
  static std::vector<OptionValues> candidates(const Options& options, const Kind& kind,
                                              const TrainingSet& set);
  static Fit fit(const Options& options, const FitRequest& request, Notes& notes);
  static std::vector<NamedResult> name_results(const Result& result);
  static Text describe(const Model& model);
};

// A network's training between two epochs, for a caller that has its own rules for the learning
// rate and for stopping.
struct Epoch {
  const TrainingSet& set;
  Trainer& trainer;
  std::shared_ptr<const Network> kept;
  size_t kept_step = 0;

  // Makes the present weights the result, in place of those at the end of the training.
  void keep();
};
// It returns false to end the training.
using EpochListener = std::function<bool(Epoch&)>;

// Ready for its first step, from the request's starting model or else from new weights.
std::unique_ptr<Trainer> make_trainer(const FitRequest& request);

// How many of the rows are routed to each expert of the first layer, which must be a mixture.
std::vector<size_t> expert_loads(const Network& network, const Examples& examples,
                                 const Rows& rows);

}  // namespace workings
