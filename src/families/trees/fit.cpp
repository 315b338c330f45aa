#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "families/fit.h"
#include "models/trees/boosting.h"

namespace workings {
namespace {

constexpr size_t default_trees = 100;
// Below this, a validation split is too small to say when to stop, and its rows are missed.
constexpr size_t min_rows_to_stop_early = 10'000;
constexpr size_t max_rounds = 1000;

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
                    .impurity_decreases = std::move(forest.impurity_decreases)},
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

// The input that an option names, by its column's name or number.
size_t constrained_input(const Schema& schema, const char* option, std::string name) {
  const std::vector<std::string>& columns = schema.file_columns;
  const double number = parse_number(name).value_or(0);
  if (std::ranges::count(columns, name) == 0 && number >= 1 &&
      number <= static_cast<double>(columns.size()))
    name = columns[static_cast<size_t>(number) - 1];
  const std::vector<std::string> inputs = schema.input_names();
  const size_t input = std::ranges::find(inputs, name) - inputs.begin();
  require_usage(input < inputs.size() && schema.is_numeric(input) && schema.input_width(input) == 1,
                tr("{0} needs inputs of plain numbers, and {1} is none", option, quote(name)));
  return input;
}

std::vector<int8_t> monotonic_constraints(const TreeEnsembleOptions& options,
                                          const Schema& schema) {
  if (options.increasing.empty() && options.decreasing.empty()) return {};
  const Target& target = schema.target;
  require_usage(target.classes.size() <= 2,
                tr("a monotonic constraint needs a regression or two classes"));
  // The score is the logit of the second class.
  const int sign = target.task == Task::classification && target.positive == 0 ? -1 : 1;
  std::vector<int8_t> directions(schema.width());
  const auto constrain = [&](const char* option, const std::string& name, int direction) {
    const size_t input = constrained_input(schema, option, name);
    int8_t& own = directions[schema.features_of({input, input + 1}).begin];
    require_usage(own != -direction, tr("{0} cannot both rise and fall", quote(name)));
    own = static_cast<int8_t>(direction);
  };
  for (const std::string& name : options.increasing) constrain("--increasing", name, sign);
  for (const std::string& name : options.decreasing) constrain("--decreasing", name, -sign);
  return directions;
}

Fit fit_boosted_trees(TreeEnsembleOptions options, const FitRequest& request, Notes& notes) {
  const Rows& rows = request.set.rows.train;
  const LeafwiseSettings usual;
  options.early_stopping |= !options.trees && rows.size() >= min_rows_to_stop_early;
  options.trees = options.trees.value_or(options.early_stopping ? max_rounds : default_trees);
  options.leaves = options.leaves.value_or(usual.leaves);
  options.min_leaf =
      options.min_leaf.value_or(std::clamp<size_t>(rows.size() / 10, 1, usual.min_leaf));
  options.rate = options.rate.value_or(usual.rate);
  // The regularization is relative to the row weights as they were given.
  const double l2 = options.l2 / request.set.examples.mean_weight;
  BoostingTraining training{
      request.set.examples,
      rows,
      {*options.leaves, options.max_depth.value_or(usual.max_depth), *options.min_leaf, l2,
       *options.rate, monotonic_constraints(options, request.set.schema)},
      *options.trees,
      options.early_stopping,
      request.options.seed,
      request.listener};
  training.validation_fraction = options.validation_fraction.value_or(training.validation_fraction);
  training.patience = options.patience.value_or(training.patience);
  training.min_improvement = options.min_improvement.value_or(training.min_improvement);
  training.keeps_losses = request.detail == Detail::lists;
  training.loss = options.loss.function();
  training.validation_loss = validation_loss_for(request);
  training.cache = request.cache;
  BoostingFit boosted = fit_boosting(training);
  const size_t kept = options.keep_last ? boosted.rounds : boosted.best_round;
  if (request.history != nullptr) {
    keep_stages(boosted.parts, kept, *request.history);
    request.history->rows = boosted.rows;
  }
  boosted.parts.trees.resize(kept * boosted.parts.scores(), Tree(0));
  Fit fit = fit_of(TreeEnsemble(std::move(boosted.parts)), options,
                   {.rounds = kept,
                    .training_losses = boosted.training_losses,
                    .validation_losses = boosted.validation_losses},
                   boosted.rows.train.size(), notes);
  fit.step = kept;
  fit.ending = tr("{0:round|rounds}", boosted.rounds);
  if (boosted.rows.held_out.empty()) return fit;
  const Text best =
      tr("kept {0}, the best on {1} validation rows", kept, boosted.rows.held_out.size());
  const bool stopped_early = boosted.rounds < *options.trees;
  fit.ending = stopped_early ? tr("stopped early after {0}; {1}", fit.ending, best)
                             : tr("reached the limit of {0}; {1}", fit.ending, best);
  if (stopped_early) fit.stopped = "early_stopping";
  options.trees = kept;
  options.early_stopping = false;
  fit.options_for_all_rows = options;
  return fit;
}

}  // namespace

ForestTraining forest_training(const FitRequest& request) {
  const Examples& examples = request.set.examples;
  const bool is_forest = request.options.kind->name == "forest";
  const size_t width = feature_count(examples.features);
  TreeOptions options = std::get<TreeEnsembleOptions>(request.options.family);
  options.trees = options.trees.value_or(is_forest ? default_trees : 1);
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
          request.detail,
          request.cache,
          request.predicts_training_rows};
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
