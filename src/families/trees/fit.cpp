#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "models/trees/boosting.h"
#include "pipeline/fit.h"

namespace workings {
namespace {

constexpr size_t usual_trees = 100;
// Below this, a validation split is too small to say when to stop, and its rows are missed.
constexpr size_t least_rows_to_stop_early = 10'000;
constexpr size_t most_rounds = 1000;

size_t count_splits(const TreeEnsemble& model) {
  size_t splits = 0;
  for (const Tree& tree : model.parts().trees) splits += tree.leaves() - 1;
  return splits;
}

Criterion criterion_for(Task task, std::optional<Criterion> chosen) {
  const bool regression = task == Task::regression;
  if (!chosen) return regression ? Criterion::squared_error : Criterion::gini;
  if (regression == (chosen == Criterion::squared_error)) return *chosen;
  throw UsageError(tr("--criterion {0} does not suit {1}", name_of(*chosen), name_of(task)));
}

// The model after some of its trees, or of its rounds.
void keep_stages(const TreeEnsemble::Parts& all, size_t kept, History& history) {
  const size_t per_round = all.is_boosted() ? all.scores() : 1;
  const size_t last = all.trees.size() / per_round;
  history.kept = kept;
  for (size_t count = 1; last > 1 && count <= last; ++count) {
    if (count != kept && count != last && !history.is_due(count, all.is_boosted() ? 1.25 : 1.6))
      continue;
    const std::span trees(all.trees.data(), count * per_round);
    history.add(count,
                std::make_shared<TreeEnsemble>(TreeEnsemble::Parts{
                    all.inputs, all.classes, all.base_scores, {trees.begin(), trees.end()}}));
  }
}

Fit fit_of(TreeEnsemble model, const TrainOptions& options, size_t rows, Notes& notes) {
  const size_t splits = count_splits(model);
  if (splits == 0) notes.push_back(tr("no split was found, so every row gets the same answer"));
  const size_t trees = model.parts().trees.size();
  return {.model = std::make_shared<TreeEnsemble>(std::move(model)),
          .options = options,
          .rows = rows,
          .step = splits,
          .counts = {{"trees", trees}, {"leaves", trees + splits}},
          .stopped = "trees",
          .ending = tr("{0:split|splits}", splits)};
}

}  // namespace

ForestTraining forest_training(const FitRequest& request) {
  const Examples& examples = request.set.examples;
  const bool is_forest = request.options.model == ModelKind::forest;
  const size_t width = feature_count(examples.features);
  TreeOptions options = request.options.trees;
  options.trees = options.trees.value_or(is_forest ? usual_trees : 1);
  options.min_leaf = options.min_leaf.value_or(1);
  options.criterion = criterion_for(examples.task, options.criterion);
  options.features = options.features.value_or(
      is_forest && examples.classes > 0 ? static_cast<size_t>(std::sqrt(width)) : width);
  return {examples,
          request.set.rows.train,
          options,
          is_forest && !options.no_bootstrap,
          request.options.seed,
          request.listener,
          request.detail};
}

Fit fit_exact_trees(const FitRequest& request, Notes& notes) {
  ForestTraining training = forest_training(request);
  ForestFit forest = fit_forest(training);
  training.options.trees = forest.model.parts().trees.size();  // fewer, if it was interrupted
  if (request.history != nullptr)
    keep_stages(forest.model.parts(), *training.options.trees, *request.history);
  Fit fit = fit_of(std::move(forest.model), request.options, training.rows.size(), notes);
  fit.options.trees = training.options;
  fit.lists["decreases"] = std::move(forest.impurity_decreases);
  fit.lists["out_of_bag"] = std::move(forest.out_of_bag_scores);
  if (!forest.out_of_bag) return fit;
  const double score = fit.figures["out_of_bag"] = *forest.out_of_bag;
  fit.ending = training.examples.classes > 0
                   ? tr("out-of-bag accuracy {0}", percent(score))
                   : tr("out-of-bag R² {0}", fmt::format("{:.3f}", score));
  return fit;
}

Fit fit_boosted_trees(const FitRequest& request, Notes& notes) {
  const Rows& rows = request.set.rows.train;
  const LeafwiseSettings usual;
  TrainOptions options = request.options;
  TreeOptions& trees = options.trees;
  bool& early_stopping = options.network.early_stopping;
  early_stopping |= !trees.trees && rows.size() >= least_rows_to_stop_early;
  trees.trees = trees.trees.value_or(early_stopping ? most_rounds : usual_trees);
  trees.leaves = trees.leaves.value_or(usual.leaves);
  trees.min_leaf = trees.min_leaf.value_or(std::clamp<size_t>(rows.size() / 10, 1, usual.min_leaf));
  options.network.rate = options.network.rate.value_or(usual.rate);
  // The penalty is set against the weights as they were given.
  const double l2 = options.network.l2 / request.set.examples.mean_weight;
  BoostingTraining training{request.set.examples,
                            rows,
                            {*trees.leaves, trees.max_depth.value_or(usual.max_depth),
                             *trees.min_leaf, l2, *options.network.rate},
                            *trees.trees,
                            early_stopping,
                            options.seed,
                            request.listener};
  const SolverOptions& solver = options.solver;
  training.validation_fraction = solver.validation_share.value_or(training.validation_fraction);
  training.patience = solver.patience.value_or(training.patience);
  training.min_improvement = solver.least_gain.value_or(training.min_improvement);
  training.keeps_losses = request.detail == Detail::lists;
  BoostingFit boosted = fit_boosting(training);
  const size_t kept = solver.keep_last ? boosted.rounds : boosted.best_round;
  if (request.history != nullptr) {
    keep_stages(boosted.parts, kept, *request.history);
    request.history->rows = boosted.rows;
  }
  boosted.parts.trees.resize(kept * boosted.parts.scores(), Tree(0));
  Fit fit =
      fit_of(TreeEnsemble(std::move(boosted.parts)), options, boosted.rows.train.size(), notes);
  fit.step = fit.counts["rounds"] = kept;
  fit.lists = {{"training_losses", boosted.training_losses},
               {"validation_losses", boosted.validation_losses}};
  fit.ending = tr("{0:round|rounds}", boosted.rounds);
  if (boosted.rows.held_out.empty()) return fit;
  const Text best =
      tr("kept {0}, the best on {1} validation rows", kept, boosted.rows.held_out.size());
  const bool stopped_early = boosted.rounds < *trees.trees;
  fit.ending = stopped_early ? tr("stopped early after {0}; {1}", fit.ending, best)
                             : tr("reached the limit of {0}; {1}", fit.ending, best);
  if (stopped_early) fit.stopped = "early_stopping";
  return fit;
}

Text describe_trees(const Model& model) {
  const auto& ensemble = dynamic_cast<const TreeEnsemble&>(model);
  const std::vector<Tree>& trees = ensemble.parts().trees;
  size_t depth = 0;
  for (const Tree& tree : trees) depth = std::max(depth, tree.depth());
  const Text shape = tr("{0:leaf|leaves}, depth {1}", count_splits(ensemble) + trees.size(), depth);
  return trees.size() == 1 ? shape : tr("{0} trees; {1}", trees.size(), shape);
}

}  // namespace workings
