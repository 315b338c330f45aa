#include "workflow/selection/leaks.h"

#include <algorithm>

#include "base/parallel.h"

namespace workings {
namespace {

// A leak leaves less than this fraction of the baseline's errors.
constexpr double max_errors_left = 0.03;
constexpr size_t min_rows = 20;

double errors_of(const Folds& folds, Task task, const Predictions& predictions) {
  return 1 - folds.scorer(task == Task::regression ? Metric::r2 : Metric::accuracy, predictions)
                 .score();
}

double errors_alone(const Folds& folds, const TrainingSet& set, size_t input) {
  const Examples& all = set.examples;
  const auto& raw = std::get<RawFeatures>(all.features);
  const Range own = set.schema.features_of({input, input + 1});
  RawFeatures column{{&raw.levels[own.begin], &raw.levels[own.begin] + own.size()}};
  for (size_t row = 0; row < raw.rows(); ++row)
    column.values.insert(column.values.end(), raw.row(row) + own.begin, raw.row(row) + own.end);
  const Examples alone{std::move(column), all.task, all.classes, set.truth};
  const TreeOptions options{
      .trees = 1,
      .max_depth = 12,
      .min_leaf = 1,
      .features = own.size(),
      .criterion = all.classes > 0 ? Criterion::gini : Criterion::squared_error};
  std::vector<double> answers;
  for (const Split& split : folds.splits()) {
    const TreeEnsemble tree = fit_forest({alone, split.train, options}).model;
    std::ranges::copy(tree.predict(alone.features, split.held_out).values,
                      std::back_inserter(answers));
  }
  return errors_of(folds, all.task, {.values = answers});
}

}  // namespace

std::vector<std::string> find_leaks(const Folds& folds, const TrainOptions& options, Notes& notes) {
  const Table& table = folds.table();
  if (table.has_block() || folds.rows().size() < min_rows) return {};
  TrainingSetOptions for_trees = options.for_training_set();
  for_trees.needs = {.raw = true};
  Notes repeated;
  const TrainingSet set = make_training_set(table, for_trees, nullptr, repeated);
  const std::vector<InputColumn>& inputs = set.schema.inputs;
  if (inputs.size() == 1) return {};
  std::vector<double> errors(inputs.size());
  parallel_queue(inputs.size(), [&](size_t i, size_t) { errors[i] = errors_alone(folds, set, i); });
  const double baseline = errors_of(folds, set.examples.task, folds.baseline_predictions());
  std::vector<std::string> names;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (errors[i] >= max_errors_left * baseline) continue;
    names.push_back(inputs[i].name);
    notes.emplace_back(
        NoteCode::leak,
        tr("{0} alone gives the target away. If it will not be known at the time of a "
           "prediction, the scores are too good to be true: name it in --drop",
           table.title(table.require(inputs[i].name))));
  }
  return names;
}

}  // namespace workings
