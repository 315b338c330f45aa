#include "workflow/train.h"

#include <atomic>
#include <utility>

#include "base/stopwatch.h"
#include "pipeline/replay.h"
#include "pipeline/study/diagnosis.h"
#include "pipeline/version.h"
#include "workflow/ensemble.h"

namespace workings {
namespace {

constexpr double default_holdout = 0.2;
constexpr size_t min_rows_to_hold_out = 10;

double holdout_for(const TrainRequest& request, Notes& notes) {
  const std::optional<double> given = request.options.holdout;
  forbid_together(request.test != nullptr && given > 0, "--holdout", "--test");
  if (given || request.test != nullptr || request.data.table == nullptr) return given.value_or(0);
  // Clusters have no target that they could overfit.
  if (request.options.traits().inputs.task == Task::clustering) return 0;
  if (request.data.table->rows >= min_rows_to_hold_out) return default_holdout;
  notes.emplace_back(NoteCode::scoring,
                     tr("with fewer than {0} rows, none are held out", min_rows_to_hold_out));
  return 0;
}

TrainingSet training_set_for(const TrainRequest& request, const TrainOptions& options,
                             Notes& notes) {
  const Pipeline* start = request.start;
  if (const ArrayData* arrays = request.data.arrays) {
    // Initial centroids are only numbers, with no schema of their own.
    const bool keeps_schema = start != nullptr && start->has_own_schema();
    TrainingSet set =
        make_training_set(*arrays, options.for_training_set(), options.traits().splits_rows,
                          keeps_schema ? &start->schema : nullptr, notes);
    if (start == nullptr || start->model.inputs() == set.schema.width()) return set;
    throw Error(
        tr("expected {0:value|values}, but found {1}", set.schema.width(), start->model.inputs()));
  }
  const Table& table = *request.data.table;
  if (start != nullptr && start->kind != options.kind) {
    throw Error(tr("--from needs a model of the kind {0}, and this one is {1}", options.kind->name,
                   start->kind->name));
  }
  if (request.resume == nullptr)
    return make_training_set(table, options, start != nullptr ? &start->schema : nullptr, notes);
  const Pipeline& stopped = request.resume->pipeline;
  TrainingSet set = same_training_set(stopped, table, "--resume");
  const std::string engine = engine_name(options.device, table.communicator->size());
  if (stopped.training->engine != engine) {
    notes.emplace_back(
        NoteCode::reproducibility,
        tr("the run began on {0}, and this is {1}, so the last digits of the weights may differ",
           stopped.training->engine, engine));
  }
  return set;
}

// A few more rows, as in partial_fit, do not replace the summary of many.
std::optional<Background> background_for(const TrainRequest& request, const TrainOptions& options,
                                         const TrainingSet& set) {
  const std::optional<Background> own =
      request.data.arrays != nullptr
          ? summarize(set.schema, request.data.arrays->arrays, set.weighted_rows())
          : summarize(set.schema, *request.data.table,
                      match_columns(set.schema, *request.data.table, options.columns.target),
                      set.weighted_rows());
  const Pipeline* start = request.start;
  const bool keeps_earlier =
      start != nullptr && start->background && (!own || own->rows < start->background->rows);
  return keeps_earlier ? start->background : own;
}

TrainResult fit_pipeline(const TrainRequest& request, const TrainOptions& options,
                         const TrainingSet& set, History* history, Notes& notes,
                         bool predicts_training_rows = false) {
  const Checkpoint* resume = request.resume;
  const Pipeline* start = resume != nullptr ? &resume->pipeline : request.start;
  TrainingRecord record{.data_hash = set.hash(),
                        .engine = engine_name(options.device, set.examples.communicator->size())};
  if (start != nullptr)
    record.start_hash =
        resume != nullptr ? start->training->start_hash : start->model.weights_hash();
  const std::optional<Background> background = background_for(request, options, set);
  const auto pipeline_of = [&](const Fit& fit) {
    TrainOptions used = options;
    used.family = fit.options;
    set.split.settle(used.columns);
    record.options = format_options(used, !record.start_hash.empty());
    record.rows = fit.rows;
    record.step = fit.step;
    record.is_unconverged = fit.is_unconverged;
    record.weights_hash = fit.model.weights_hash();
    Pipeline pipeline{options.kind, set.schema, fit.model, record,
                      decision_for(options, set, fit.model)};
    pipeline.background = background;
    if (request.trial != nullptr) {
      pipeline.decision.calibration = request.trial->decision.calibration;
      pipeline.decision.threshold = request.trial->decision.threshold;
    }
    return pipeline;
  };

  std::atomic<bool> interrupted = false;
  FitRequest fitting{.set = set,
                     .options = options,
                     .start = start != nullptr ? &start->model : nullptr,
                     .history = history,
                     .after_epoch = request.after_epoch,
                     .detail = request.detail,
                     // A resumed run no longer has the model that it began from.
                     .is_one_run = request.is_checkpointed && !record.start_hash.empty(),
                     .start_is_resumed = resume != nullptr,
                     .predicts_training_rows = predicts_training_rows,
                     .is_time_up = request.is_time_up,
                     .validation_loss = request.validation_loss};
  fitting.listener = [&](const Progress& progress) {
    if (goes_on(request.listener, progress)) return;
    interrupted = true;
    throw Interrupted();
  };
  fitting.checkpoints.resumed = resume != nullptr ? &resume->state : request.optimizer_state;
  if (request.save_checkpoint) {
    fitting.checkpoints.is_due = request.checkpoint_is_due;
    fitting.checkpoints.save = [&](const Fit& so_far, TrainerState state) {
      request.save_checkpoint({pipeline_of(so_far), std::move(state)});
    };
  }
  const Stopwatch clock;
  TrainResult result;
  result.fit = fit_model(fitting, notes);
  result.fit_seconds = clock.seconds();
  result.pipeline = pipeline_of(result.fit);
  result.options = options;
  result.interrupted = interrupted;
  result.split = set.split;
  return result;
}

// From the folds' errors, or else from those of the scored rows. `last` is the set of the saved
// model.
std::optional<Intervals> intervals_for(const TrainRequest& request, const Study& study,
                                       const TrainingSet& last) {
  if (last.schema.target.task != Task::regression || last.schema.target.quantile) return {};
  if (request.trial != nullptr)
    return fit_intervals(request.trial->out_of_fold, last.truth, &last.examples.features);
  if (study.scored_on == ScoredOn::training || !request.score) return {};
  const Features& features = study.test ? study.test->features : last.examples.features;
  // A rank of an MPI job has only some of the features.
  return fit_intervals({study.rows(), study.predictions.values}, study.truth(),
                       last.examples.communicator->is_alone() ? &features : nullptr);
}

// A model that has not seen the latest rows makes poor forecasts.
bool must_refit(const TrainRequest& request, const SplitPlan& split, Notes& notes) {
  if (split.kind != SplitKind::time) return request.options.refit;
  if (request.is_checkpointed) {
    notes.emplace_back(NoteCode::split,
                       tr("a run with checkpoints is not trained again on the latest rows; "
                          "--holdout 0 with --epochs trains on them all"));
  }
  return !request.is_checkpointed;
}

TrainResult train_and_score(const TrainRequest& request, TrainOptions options, Notes& notes) {
  auto study = std::make_shared<Study>();
  study->set = training_set_for(request, options, notes);
  study->table = request.test != nullptr ? request.test : request.data.table;
  const TrainingSet& set = study->set;
  // An error in the test file should show before the training, not after it.
  if (request.test != nullptr)
    study->test = make_test_set(set.schema, *request.test, std::nullopt, notes);
  study->scored_on = study->test                 ? ScoredOn::test
                     : set.rows.held_out.empty() ? ScoredOn::training
                                                 : ScoredOn::holdout;
  if (request.keep_study) study->history.rows.train = set.rows.train;
  const bool takes_folds = request.trial != nullptr && study->scored_on == ScoredOn::training;
  const bool scores = request.score && study->table != nullptr && !takes_folds;
  // A report needs every one of the model's scores.
  const bool scores_training_rows =
      scores && study->scored_on == ScoredOn::training && !request.keep_study;
  TrainResult result =
      fit_pipeline(request, options, set, request.keep_study ? &study->history : nullptr, notes,
                   scores_training_rows);
  if (result.interrupted || study->table == nullptr) return result;
  study->pipeline = result.pipeline;
  study->options = options;
  study->options.family = result.fit.options;
  study->ending = result.fit.ending;
  if (takes_folds && request.keep_study) score_by_folds(*study, *request.trial);
  const double predict_seconds =
      scores ? score_study(*study, notes, std::exchange(result.fit.training_predictions, {})) : 0;
  std::optional<TrainingSet> whole;
  if (study->scored_on == ScoredOn::holdout && must_refit(request, set.split, notes)) {
    options.holdout = 0;
    Notes repeated;
    whole = training_set_for(request, options, repeated);
    result = fit_pipeline(request, options, *whole, nullptr, repeated);
    result.refitted = true;
    // More dates can show other cycles or another trend, and the notes are about the saved model.
    const auto is_about_time = [](const Note& note) { return note.code == NoteCode::time_effects; };
    std::erase_if(notes, is_about_time);
    std::ranges::copy_if(repeated, std::back_inserter(notes), is_about_time);
  }
  result.pipeline.intervals = intervals_for(request, *study, whole ? *whole : set);
  result.predict_seconds = predict_seconds;
  result.metrics = takes_folds ? request.trial->metrics : study->metrics;
  result.scored_on = takes_folds ? ScoredOn::folds : study->scored_on;
  if (request.keep_study) result.study = study;
  return result;
}

// Cross-validates the grid on the training rows alone, and then trains the best candidate.
TrainResult train_best(const TrainRequest& request, const CrossValidation& plan, Notes& notes) {
  TrainOptions options = request.options;
  // A search's best score is partly luck, so other rows are held out to score the winner.
  options.holdout = plan.is_search || options.holdout ? holdout_for(request, notes) : 0;
  // The seed picks the held-out rows, and those must stay the ones that the folds never saw.
  require_usage(!plan.grid[0].contains("seed") || options.holdout == 0,
                tr("{0} needs {1}", "--search seed", "--holdout 0"));
  if (request.start != nullptr) {
    notes.emplace_back(
        NoteCode::scoring,
        tr("every fold starts from the --from model, so rows that it has already learnt make "
           "the score optimistic"));
  }
  Notes repeated;
  const Folds folds(*request.data.table, training_set_for(request, options, repeated), options,
                    plan.folds);
  Ranking ranking = folds.ranking();
  ranking.candidates =
      search(folds, plan.grid, plan.common, request.start, request.listener, notes);
  const Candidate& best = ranking.candidates[0];
  TrainOptions chosen = parse_options(merged(best.options, plan.common), request.start != nullptr);
  chosen.holdout = options.holdout;
  TrainRequest winner = request;
  winner.trial = &best.trial;
  TrainResult result = train_and_score(winner, chosen, notes);
  result.ranking = std::move(ranking);
  return result;
}

// Fits the calibration or the threshold by cross-validation on the training rows.
TrainResult train_with_folds(TrainRequest request, const TrainOptions& options, Notes& notes) {
  Notes repeated;
  const Folds folds(*request.data.table, training_set_for(request, options, repeated), options,
                    Folds::default_count);
  const Trial trial = folds.run(options, request.listener, request.start);
  request.trial = &trial;
  return train_and_score(request, options, notes);
}

// Gradient descent can diverge and still keep a finite loss, which the trainer lets pass.
bool has_diverged(const TrainResult& result) {
  const auto* values = std::get_if<RegressionMetrics>(&result.metrics.figures);
  return values != nullptr && values->baseline_rmse > 0 &&
         values->rmse > 10 * *values->baseline_rmse && result.options.traits().is_gradient_trained;
}

}  // namespace

double score_study(Study& study, Notes& notes, std::optional<Predictions> known) {
  const Table& table = *study.table;
  if (study.options.traits().inputs.one_class && !study.test) {
    notes.emplace_back(NoteCode::scoring, tr("every row is taken as normal (1), so the accuracy is "
                                             "the fraction that the model accepts"));
  }
  const Stopwatch clock;
  if (known) {
    study.predictions = std::move(*known);
    unscale(study.pipeline.schema.target, study.predictions.values);
    finish_predictions(study.pipeline, study.encoded().offsets, study.rows(), study.predictions);
  } else {
    study.predictions =
        predict_rows(study.pipeline, table, study.encoded(), study.rows(), study.options.device);
  }
  const double took = clock.seconds();
  const Column* labels = study.test ? study.test->labels : nullptr;
  const Schema& schema = study.set.schema;
  if (!study.test && schema.target.task == Task::clustering)
    labels =
        cluster_labels(table, match_columns(schema, table, study.options.columns.target), notes);
  study.metrics = measure(schema.target, study.truth(), study.rows(), study.predictions, labels);
  const std::optional<Metric> metric = study.options.metric;
  if (metric && study.metrics.find(*metric)) {
    study.metrics.beats_baseline = beats_baseline(study);
  } else if (metric) {
    notes.emplace_back(
        NoteCode::scoring,
        metric == Metric::log_loss
            ? tr("this model has no probabilities for the log loss; --calibrate gives it some")
            : tr("the scored rows have no {0}, since they lack a class or are all alike",
                 describe_metric(*metric)));
  }
  return took;
}

std::optional<Metrics> score_latest_rows(const TrainRequest& request, const TrainOptions& options,
                                         const std::string& dates, const Decision& decision) try {
  Study study{.options = options, .table = request.data.table};
  study.options.columns.group = no_column;
  study.options.columns.time = dates;
  study.options.holdout = default_holdout;
  Notes repeated;
  study.set = training_set_for(request, study.options, repeated);
  const TrainResult earlier = fit_pipeline(request, study.options, study.set, nullptr, repeated);
  if (earlier.interrupted || study.set.rows.held_out.empty()) return std::nullopt;
  study.pipeline = earlier.pipeline;
  study.pipeline.decision = decision;
  score_study(study, repeated);
  return study.metrics;
} catch (const Interrupted&) {
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

TrainResult train(const TrainRequest& request, Notes& notes) {
  if (const Traits traits = request.options.traits(); traits.is_ensemble || traits.members > 0)
    return train_ensemble(request, notes);
  TrainOptions options = request.options;
  if (!request.cross_validation) options.holdout = holdout_for(request, notes);
  TrainResult result =
      request.cross_validation ? train_best(request, *request.cross_validation, notes)
      : options.needs_folds() && request.trial == nullptr && request.data.table != nullptr
          ? train_with_folds(request, options, notes)
          : train_and_score(request, options, notes);
  const bool is_scored_within =
      result.scored_on == ScoredOn::holdout || result.scored_on == ScoredOn::folds;
  if (!result.split.unordered_dates.empty() && is_scored_within && request.score &&
      !result.interrupted && !request.is_checkpointed)
    result.latest = score_latest_rows(request, result.options, result.split.unordered_dates,
                                      result.pipeline.decision);
  if (request.start != nullptr && !request.start->decision.is_plain() &&
      result.pipeline.decision.is_plain()) {
    notes.emplace_back(NoteCode::training,
                       tr("further training changes the probabilities, so the --from model's "
                          "threshold, calibration and class weights are not kept; give their "
                          "options again to fit new ones"));
  }
  if (has_diverged(result)) {
    notes.emplace_back(
        NoteCode::training,
        tr("the errors are over ten times the baseline's. Try a lower --lr, or --scale robust"));
  }
  return result;
}

}  // namespace workings
