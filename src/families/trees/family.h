#pragma once

#include "families/loss.h"
#include "families/preprocessing.h"
#include "models/trees/forest.h"

namespace workings {

// The rows that early stopping watches: a fraction of the training rows that is set aside, the
// training set's held-out rows, or the training rows themselves.
enum class ValidateOn { fraction, held_out, training };
constexpr auto names_of(ValidateOn) { return name_list("fraction", "held_out", "training"); }

// The options of every tree, and then those of gradient boosting; see BoostingTraining.
struct TreeEnsembleOptions : TreeOptions {
  std::optional<size_t> leaves;
  std::optional<double> rate;
  double l2 = 1;
  std::optional<double> subsample;
  std::optional<double> feature_fraction;  // these three are as in SplitRegularization
  std::optional<double> split_noise;
  std::optional<double> category_penalty;
  PreprocessingOptions preprocessing;
  bool early_stopping = false;
  ValidateOn validate_on = ValidateOn::fraction;
  std::optional<double> validation_fraction;
  std::optional<size_t> max_bins;
  std::optional<size_t> patience;
  std::optional<double> min_improvement;
  bool keep_last = false;  // keep every round, and not only those up to the best
  LossOptions loss;
  std::vector<std::string> increasing;  // inputs with a monotonic constraint
  std::vector<std::string> decreasing;
  // The groups of inputs that may interact, each as their numbers with spaces between.
  std::vector<std::string> interactions;
};

struct BoostingTraining;
struct History;

struct TreeResult {
  size_t trees = 0;
  size_t leaves = 0;
  // A forest's; see ForestFit.
  std::optional<double> out_of_bag;
  std::vector<double> out_of_bag_scores;
  std::vector<double> impurity_decreases;
  std::vector<double> node_statistics;
  std::vector<ForestFit> other_outputs;
  // Boosting's; see BoostingFit.
  std::optional<size_t> rounds;
  std::vector<double> training_losses;
  std::vector<double> validation_losses;
};

// A decision tree, a random forest, and gradient-boosted trees.
struct TreeFamily : Family<TreeEnsemble, TreeEnsembleOptions, TreeResult> {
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
  static ScoreTraits score_traits(const Model& model) {
    return {.are_probabilities = model.gives_probabilities() && !model.parts().is_boosted()};
  }
};

ForestTraining forest_training(const FitRequest& request);
// The options must have their defaults filled in, as those of a Fit do.
BoostingTraining boosting_training(const TreeEnsembleOptions& options, const FitRequest& request);

// For this family's own files.
Fit fit_boosted_trees(TreeEnsembleOptions options, const FitRequest& request, Notes& notes);
Fit fit_of(TreeEnsemble model, const TreeEnsembleOptions& options, TreeResult result, size_t rows,
           Notes& notes);
// The model after some of its trees, or of its rounds.
void keep_stages(const TreeEnsemble::Parts& all, size_t kept, History& history);

}  // namespace workings
