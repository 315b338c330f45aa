#include "pipeline/train.h"

#include <atomic>

#include "base/stopwatch.h"
#include "pipeline/replay.h"
#include "pipeline/version.h"

namespace workings {
namespace {

constexpr double default_holdout = 0.2;
constexpr size_t least_rows_to_hold_out = 10;

TrainResult fit_pipeline(const TrainRequest& request, const TrainOptions& options,
                         const TrainingSet& set, History* history, Notes& notes) {
  const std::string data_hash = set.hash();
  std::string start_hash = request.start != nullptr ? request.start->model->weights_hash() : "";
  if (request.resume != nullptr) start_hash = request.resume->pipeline.training->start_hash;
  const Pipeline* start = request.resume != nullptr ? &request.resume->pipeline : request.start;
  FitRequest fitting{set, options, start != nullptr ? start->model.get() : nullptr, {}, history};
  std::atomic<bool> interrupted = false;
  fitting.listener = [&](const Progress& progress) {
    if (goes_on(request.listener, progress)) return;
    interrupted = true;
    throw Interrupted();
  };
  if (request.resume != nullptr) fitting.checkpoints.resumed = &request.resume->state;
  if (request.save_checkpoint) {
    fitting.checkpoints.is_due = request.checkpoint_is_due;
    fitting.checkpoints.save = [&](const Fit& so_far, TrainerState state) {
      request.save_checkpoint({pipeline_of(so_far, set, data_hash, start_hash), std::move(state)});
    };
  }
  const Stopwatch clock;
  const Fit fit = kind_of(options.model).fit(fitting, notes);
  const double took = clock.seconds();
  return {.pipeline = pipeline_of(fit, set, data_hash, start_hash),
          .fit = fit,
          .fit_seconds = took,
          .interrupted = interrupted};
}

TrainingSet training_set_for(const TrainRequest& request, const TrainOptions& options,
                             Notes& notes) {
  if (request.resume == nullptr) {
    return make_training_set(request.table, options,
                             request.start != nullptr ? &request.start->schema : nullptr, notes);
  }
  const Pipeline& stopped = request.resume->pipeline;
  TrainingSet set = same_training_set(stopped, request.table, "--resume");
  const std::string engine = engine_name(options.device, request.table.communicator->size());
  if (stopped.training->engine != engine) {
    notes.push_back(
        tr("the run began on {0}, and this is {1}, so the last digits of the weights may differ",
           stopped.training->engine, engine));
  }
  return set;
}

// Gives the seconds that predicting took.
double score(Study& study, Notes& notes) {
  const Table& table = *study.table;
  const Stopwatch clock;
  study.predictions =
      predict_rows(study.pipeline, table, study.features(), study.rows(), study.options.device);
  const double took = clock.seconds();
  const Column* labels = study.test ? study.test->labels : nullptr;
  const Schema& schema = study.set.schema;
  if (!study.test && schema.target.task == Task::clustering)
    labels =
        cluster_labels(table, match_columns(schema, table, study.options.columns.target), notes);
  study.metrics = measure(schema.target, study.truth(), study.rows(), study.predictions, labels);
  return took;
}

}  // namespace

Pipeline pipeline_of(const Fit& fit, const TrainingSet& set, const std::string& data_hash,
                     const std::string& start_hash) {
  const TrainingRecord record{
      .options = spell_options(fit.options, !start_hash.empty()),
      .rows = fit.rows,
      .step = fit.step,
      .data_hash = data_hash,
      .weights_hash = fit.model->weights_hash(),
      .start_hash = start_hash,
      .engine = engine_name(fit.options.device, set.examples.communicator->size())};
  return {fit.options.model, set.schema, fit.model, record};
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

TrainResult train(const TrainRequest& request, Notes& notes) {
  if (request.start != nullptr && request.start->kind != request.options.model) {
    throw Error(tr("--from needs a model of the kind {0}, and this one is {1}",
                   name_of(request.options.model), name_of(request.start->kind)));
  }
  TrainOptions options = request.options;
  options.holdout = holdout_for(request, notes);
  auto study = std::make_shared<Study>();
  study->set = training_set_for(request, options, notes);
  study->table = request.test != nullptr ? request.test : &request.table;
  const TrainingSet& set = study->set;
  // A fault in the test file should show before the training, not after it.
  if (request.test != nullptr)
    study->test = make_test_set(set.schema, *request.test, std::nullopt, notes);
  study->scored_on = study->test                 ? ScoredOn::test
                     : set.rows.held_out.empty() ? ScoredOn::training
                                                 : ScoredOn::holdout;
  study->history.rows.train = set.rows.train;
  TrainResult result =
      fit_pipeline(request, options, set, request.keep_study ? &study->history : nullptr, notes);
  if (result.interrupted) return result;
  study->pipeline = result.pipeline;
  study->options = result.fit.options;
  if (options.svm.one_class && !study->test) {
    notes.push_back(tr(
        "every row is taken as normal (1), so the accuracy is the share that the model accepts"));
  }
  const double predict_seconds = score(*study, notes);
  if (options.refit && study->scored_on == ScoredOn::holdout) {
    options.holdout = 0;
    Notes repeated;
    result = fit_pipeline(request, options, training_set_for(request, options, repeated), nullptr,
                          repeated);
    result.refitted = true;
  }
  result.predict_seconds = predict_seconds;
  result.metrics = study->metrics;
  result.scored_on = study->scored_on;
  if (request.keep_study) result.study = study;
  return result;
}

}  // namespace workings
