#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "families/fit.h"

namespace workings {
namespace {

constexpr size_t default_trees = 100;

size_t count_splits(const TreeEnsemble& model) {
  size_t splits = 0;
  for (const Tree& tree : model.parts().trees) splits += tree.leaves() - 1;
  return splits;
}

Criterion criterion_for(Task task, std::optional<Criterion> chosen) {
  const bool regression = task == Task::regression;
  if (!chosen) return regression ? Criterion::squared_error : Criterion::gini;
  if (regression == (chosen >= Criterion::squared_error)) return *chosen;
  throw UsageError(tr("--criterion {0} does not suit {1}", name_of(*chosen), name_of(task)));
}

void require_fit_for(Criterion criterion, const TrainingSet& set) {
  const Examples& examples = set.examples;
  const auto require_counts = [&](const std::vector<double>& targets) {
    const auto [low, high] =
        std::ranges::minmax(set.rows.train, {}, [&](Row row) { return targets[row]; });
    if (targets[low] < 0 || targets[high] == 0)
      throw Error(tr("--criterion poisson needs targets of 0 or more, and some above 0"));
  };
  if (criterion == Criterion::poisson) {
    require_counts(examples.targets);
    for (const OtherOutput& other : examples.other_outputs) require_counts(other.targets);
  }
  for (size_t f = 0; criterion == Criterion::absolute_error && f < set.schema.width(); ++f) {
    if (set.schema.ordinal_level_count(f) > 0)
      throw Error(tr("--criterion absolute_error cannot split a categorical column"));
  }
}

Fit fit_exact_trees(TreeEnsembleOptions options, const FitRequest& request, Notes& notes) {
  const ForestTraining training = forest_training(request);
  ForestFit forest = fit_forest(training);
  static_cast<TreeOptions&>(options) = training.options;
  options.trees = forest.model.parts().trees.size();  // fewer, if it was interrupted
  if (request.history != nullptr)
    keep_stages(forest.model.parts(), *options.trees, *request.history);
  Fit fit = fit_of(std::move(forest.model), options,
                   {.out_of_bag = forest.out_of_bag,
                    .out_of_bag_scores = std::move(forest.out_of_bag_scores),
                    .impurity_decreases = std::move(forest.impurity_decreases),
                    .node_statistics = std::move(forest.node_statistics),
                    .other_outputs = std::move(forest.other_outputs)},
                   training.rows.size(), notes);
  fit.training_predictions = std::move(forest.training_predictions);
  // The out-of-bag score says nothing of a forecast, and knows of no trend.
  const Examples& examples = training.examples;
  if (!forest.out_of_bag || !examples.times.empty() || !examples.offsets.empty()) return fit;
  fit.ending = training.examples.classes > 0
                   ? tr("out-of-bag accuracy {0}", percent(*forest.out_of_bag))
                   : tr("out-of-bag R² {0}", fmt::format("{:.3f}", *forest.out_of_bag));
  return fit;
}

}  // namespace

void keep_stages(const TreeEnsemble::Parts& all, size_t kept, History& history) {
  const size_t per_round = all.is_boosted() ? all.scores() : 1;
  const size_t last = all.trees.size() / per_round;
  history.kept = kept;
  history.unit = all.is_boosted() ? History::Unit::rounds : History::Unit::trees;
  if (all.is_boosted())
    history.overfitting_remedy = tr("--early-stopping or fewer --leaves helps.");
  for (size_t count = 1; last > 1 && count <= last; ++count) {
    if (count != kept && count != last && !history.is_due(count, all.is_boosted() ? 1.25 : 1.6))
      continue;
    const std::span trees(all.trees.data(), count * per_round);
    history.add(count,
                std::make_shared<TreeEnsemble>(TreeEnsemble::Parts{
                    all.inputs, all.classes, all.base_scores, {trees.begin(), trees.end()}}));
  }
}

Fit fit_of(TreeEnsemble model, const TreeEnsembleOptions& options, TreeResult result, size_t rows,
           Notes& notes) {
  const size_t splits = count_splits(model);
  if (splits == 0)
    notes.emplace_back(NoteCode::training,
                       tr("no split was found, so every row gets the same answer"));
  result.trees = model.parts().trees.size();
  result.leaves = result.trees + splits;
  return {.model = std::make_shared<TreeEnsemble>(std::move(model)),
          .options = options,
          .result = std::move(result),
          .rows = rows,
          .step = splits,
          .stopped = "trees",
          .ending = tr("{0:split|splits}", splits)};
}

ForestTraining forest_training(const FitRequest& request) {
  const Examples& examples = request.set.examples;
  const bool is_forest = request.options.kind->name == "forest";
  const size_t width = feature_count(examples.features);
  TreeOptions options = std::get<TreeEnsembleOptions>(request.options.family);
  options.trees = options.trees.value_or(is_forest ? default_trees : 1);
  options.min_leaf = options.min_leaf.value_or(1);
  options.criterion = criterion_for(examples.task, options.criterion);
  require_fit_for(*options.criterion, request.set);
  options.features = options.features.value_or(
      is_forest && examples.classes > 0 ? static_cast<size_t>(std::sqrt(width)) : width);
  return {examples,
          request.set.rows.train,
          options,
          is_forest && !options.no_bootstrap && !options.random_thresholds,
          request.options.seed,
          request.listener,
          request.detail,
          request.cache,
          request.predicts_training_rows,
          request.start_as<TreeEnsemble>()};
}

Fit TreeFamily::fit(const Options& options, const FitRequest& request, Notes& notes) {
  return request.options.kind->name == "boost" ? fit_boosted_trees(options, request, notes)
                                               : fit_exact_trees(options, request, notes);
}

std::vector<NamedResult> TreeFamily::name_results(const Result& result) {
  std::vector<NamedResult> named{{"trees", result.trees},
                                 {"leaves", result.leaves},
                                 {"out_of_bag_scores", std::span(result.out_of_bag_scores)},
                                 {"impurity_decreases", std::span(result.impurity_decreases)},
                                 {"node_statistics", std::span(result.node_statistics)},
                                 {"training_losses", std::span(result.training_losses)},
                                 {"validation_losses", std::span(result.validation_losses)}};
  if (result.rounds) named.push_back({"rounds", *result.rounds});
  if (result.out_of_bag) named.push_back({"out_of_bag", *result.out_of_bag});
  return named;
}

Text TreeFamily::describe(const Model& model) {
  const std::vector<Tree>& trees = model.parts().trees;
  size_t depth = 0;
  for (const Tree& tree : trees) depth = std::max(depth, tree.depth());
  const Text shape = tr("{0:leaf|leaves}, depth {1}", count_splits(model) + trees.size(), depth);
  return trees.size() == 1 ? shape : tr("{0} trees; {1}", trees.size(), shape);
}

}  // namespace workings
