#include "pipeline/train.h"

#include <chrono>

#include "pipeline/version.h"

namespace workings {
namespace {

constexpr double default_holdout = 0.2;
constexpr size_t least_rows_to_hold_out = 10;

double seconds_since(std::chrono::steady_clock::time_point began) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

double holdout_for(const TrainRequest& request, Notes& notes) {
  if (request.test != nullptr) {
    if (request.options.holdout.value_or(0) == 0) return 0;
    throw UsageError(tr("{0} cannot go with {1}", "--holdout", "--test"));
  }
  if (request.options.holdout) return *request.options.holdout;
  if (request.options.model == ModelKind::kmeans) return 0;  // it has no answers to overfit
  if (request.table.rows >= least_rows_to_hold_out) return default_holdout;
  notes.push_back(tr("with fewer than {0} rows, none are held out", least_rows_to_hold_out));
  return 0;
}

TrainResult fit_pipeline(const TrainRequest& request, const TrainOptions& options,
                         const TrainingSet& set, Notes& notes) {
  const Model* start = request.start != nullptr ? request.start->model.get() : nullptr;
  const auto began = std::chrono::steady_clock::now();
  Fit fit = kind_of(options.model).fit({set, options, start, request.listener}, notes);
  const double took = seconds_since(began);
  const TrainingRecord record{.options = spell_options(fit.options, start != nullptr),
                              .rows = fit.rows,
                              .step = fit.step,
                              .data_hash = set.hash(),
                              .weights_hash = fit.model->weights_hash(),
                              .start_hash = start != nullptr ? start->weights_hash() : "",
                              .engine = engine_name()};
  return {{options.model, set.schema, fit.model, record}, fit, took};
}

}  // namespace

TrainResult train(const TrainRequest& request, Notes& notes) {
  if (request.start != nullptr && request.start->kind != request.options.model) {
    throw Error(tr("--from needs a model of the kind {0}, and this one is {1}",
                   name_of(request.options.model), name_of(request.start->kind)));
  }
  TrainOptions options = request.options;
  options.holdout = holdout_for(request, notes);
  const Schema* fixed = request.start != nullptr ? &request.start->schema : nullptr;
  TrainingSet set = make_training_set(request.table, options, fixed, notes);
  // A fault in the test file should show before the training, not after it.
  std::optional<TestSet> test;
  if (request.test != nullptr) test = make_test_set(set.schema, *request.test, std::nullopt, notes);

  TrainResult result = fit_pipeline(request, options, set, notes);
  if (test) {
    result.scored_on = ScoredOn::test;
    const Rows& rows = test->targets.labelled;
    const auto began = std::chrono::steady_clock::now();
    const Predictions predictions =
        predict_rows(result.pipeline, *request.test, test->features, rows);
    result.predict_seconds = seconds_since(began);
    result.metrics =
        measure(set.schema.target, test->targets.values, rows, predictions, test->labels);
    return result;
  }
  const bool held_out = !set.rows.set_aside.empty();
  const Rows& rows = held_out ? set.rows.set_aside : set.rows.kept;
  if (options.svm.one_class) {
    notes.push_back(tr(
        "every row is taken as normal (1), so the accuracy is the share that the model accepts"));
  }
  result.scored_on = held_out ? ScoredOn::holdout : ScoredOn::training;
  const auto labels = match_columns(set.schema, request.table, options.columns.target).target;
  result.metrics =
      measure(set.schema.target, set.truth, rows,
              predict_rows(result.pipeline, request.table, set.examples.features, rows),
              labels ? &request.table.columns[*labels] : nullptr);
  if (!options.refit || !held_out) return result;

  options.holdout = 0;
  Notes repeated;
  set = make_training_set(request.table, options, fixed, repeated);
  TrainResult again = fit_pipeline(request, options, set, repeated);
  again.metrics = result.metrics;
  again.refitted = true;
  return again;
}

}  // namespace workings
