#include "workflow/selection/folds.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

FoldFit fit_fold(const Table& table, EncodedFold& fold, const FoldTask& task,
                 const ProgressListener& listener, const Pipeline* start) {
  const TrainOptions& options = task.options;
  const TrainingSet& set = fold.set;
  Notes repeated;
  const Stopwatch fitting;
  const Fit fit = fit_model({.set = set,
                             .options = options,
                             .start = start != nullptr ? &start->model : nullptr,
                             .listener = listener,
                             .detail = Detail::none,
                             .cache = &fold.cache,
                             .validation = task.is_pilot ? &set.rows.held_out : nullptr,
                             .is_time_up = task.is_time_up},
                            repeated);
  FoldFit result{.pipeline = Pipeline{options.kind, set.schema, fit.model},
                 .fit_seconds = fitting.seconds(),
                 .length = fit.length};
  listener({});  // if it has interrupted the fit, it does so again
  const Stopwatch predicting;
  result.predictions = predict_rows(result.pipeline, table, set.examples, set.rows.held_out);
  result.predict_seconds = predicting.seconds();
  result.pipeline.decision = decision_for(options, set, fit.model);
  require_usage(fit.model.gives_probabilities() ||
                    fit.model.score_traits().class_pairs.size() <= 1 || !options.calibrate,
                tr("{0} needs {1}", "--calibrate", "--probability"));
  return result;
}

Metric default_metric(const TrainOptions& options, const Target& target) {
  if (target.quantile) return Metric::pinball_loss;
  if (target.task == Task::regression) return Metric::r2;
  if (const Metric* own = options.threshold ? std::get_if<Metric>(&*options.threshold) : nullptr)
    return *own;
  return options.class_weight ? Metric::balanced_accuracy : Metric::accuracy;
}

template <class T>
std::vector<T> last_of(const std::vector<T>& all, size_t count) {
  return {all.end() - static_cast<ptrdiff_t>(count), all.end()};
}

Predictions joined(const std::vector<FoldFit>& results) {
  size_t rows = 0;
  for (const FoldFit& result : results) rows += result.predictions.values.size();
  const Predictions& first = results[0].predictions;
  Predictions all{Matrix(rows, first.scores.cols()), Matrix(rows, first.probabilities.cols())};
  for (const FoldFit& result : results) {
    for (const auto matrix : {&Predictions::scores, &Predictions::probabilities}) {
      // A fold that lacks a class may have fewer one-vs-one scores.
      if ((result.predictions.*matrix).cols() != (all.*matrix).cols()) continue;
      std::ranges::copy((result.predictions.*matrix).view().storage(),
                        (all.*matrix).view().row(all.values.size()));
    }
    std::ranges::copy(result.predictions.values, std::back_inserter(all.values));
  }
  return all;
}

}  // namespace

Trial Trial::summary() const {
  return {.score = score,
          .loss = loss,
          .block_losses = block_losses,
          .metrics = metrics,
          .folds = folds,
          .fit_seconds = fit_seconds,
          .predict_seconds = predict_seconds,
          .bytes = bytes};
}

void score_by_folds(Study& study, const Trial& trial) {
  study.scored_on = ScoredOn::folds;
  study.fold_rows = trial.out_of_fold.rows;
  study.predictions = trial.predictions;
  study.metrics = trial.metrics;
  std::span<const Row> earlier = study.fold_rows;
  for (size_t back = 1; back <= trial.models.size(); ++back) {
    const auto own = earlier.last(trial.fold_sizes[trial.fold_sizes.size() - back]);
    earlier = earlier.first(earlier.size() - own.size());
    study.fold_models.push_back(
        {trial.models[trial.models.size() - back], {own.begin(), own.end()}});
  }
}

size_t parse_fold_count(const std::string& text) {
  const auto count = parse_option<uint64_t>("cv", text);
  require_usage(count >= 2, tr("{0} must be at least 2", "--cv"));
  return count;
}

Folds::Folds(const Table& table, const TrainingSet& whole, const TrainOptions& options,
             size_t count, bool warm_starts)
    : table_(table),
      target_(whole.schema.target),
      truth_(whole.truth),
      split_(whole.split),
      metric_(options.metric.value_or(default_metric(options, target_))),
      warm_starts_(warm_starts) {
  if (options.traits().inputs.one_class || target_.task == Task::clustering)
    throw UsageError(tr("cross-validation needs a target, and this model has none"));
  const Rows& rows = whole.rows.train;
  const RowLabels labels = whole.labels();
  const Rows firsts = first_of_groups(rows, labels.groups);
  const size_t distinct =
      std::ranges::count_if(all_rows(rows.size()), [&](Row i) { return firsts[i] == i; });
  if (distinct < count) {
    throw error_at(
        {table.file},
        split_.kind == SplitKind::group
            ? tr("{0} folds need as many groups, and there are {1}; lower --cv", count, distinct)
            : tr("{0} folds need as many training rows, and there are {1}; lower --cv", count,
                 distinct));
  }
  splits_ = k_fold_splits(rows, labels, count, Random(options.seed, Stream::sample, 1));
  if (splits_.size() < count) {
    throw error_at({table.file}, tr("{0} has too few different times for {1} folds; lower --cv",
                                    quote(split_.column), count));
  }
  for (const Split& split : splits_) std::ranges::copy(split.held_out, std::back_inserter(rows_));
  for (const Row row : rows_) weights_.push_back(whole.given_weight(row));
  jackknife_.emplace(rows_, labels);
  baseline_ = score(baseline_predictions());
  if (std::isnan(baseline_.loss)) {
    throw error_at({table.file}, tr("the rows that the folds score are all of one class, so they "
                                    "have no {0}",
                                    describe_metric(metric_)));
  }
}

Scorer Folds::scorer(Metric metric, const Predictions& predictions) const {
  return {scoring_for(metric, target_),
          targets_of(truth_, last_of(rows_, predictions.values.size())), predictions};
}

Trial Folds::score(const Predictions& predictions) const {
  const Scorer own = scorer(metric_, predictions);
  Trial trial;
  Moments among_folds;
  for (size_t end = predictions.values.size(); end > 0;) {
    const size_t begin = end - splits_[splits_.size() - ++trial.folds].held_out.size();
    const double score = own.score([&](size_t r) { return r >= begin && r < end; });
    if (!std::isnan(score)) among_folds.add(score);
    end = begin;
  }
  trial.score = {own.score(), among_folds.deviation()};
  trial.loss = as_loss(metric_, trial.score.mean);
  if (trial.folds == splits_.size()) trial.block_losses = jackknife_->pseudo_values(metric_, own);
  return trial;
}

// The probabilities are the same in every fold, or they would rank its rows against the others'.
Predictions Folds::baseline_predictions() const {
  Predictions all =
      workings::baseline_predictions(target_, truth_, splits_.back().train, rows_.size());
  all.values.clear();
  for (const Split& split : splits_) {
    all.values.resize(all.values.size() + split.held_out.size(),
                      workings::baseline_predictions(target_, truth_, split.train, 1).values[0]);
  }
  return all;
}

Trial Folds::run(const TrainOptions& options, const ProgressListener& listener,
                 const Pipeline* start) const {
  std::vector<FoldTask> tasks;
  while (tasks.size() < splits_.size()) tasks.push_back({tasks.size(), options});
  return conclude(fit(tasks, listener, start), options);
}

std::vector<FoldFit> Folds::fit(const std::vector<FoldTask>& tasks,
                                const ProgressListener& listener, const Pipeline* start) const {
  std::vector<FoldFit> fits(tasks.size());
  std::mutex one_at_a_time;
  size_t finished = 0;
  const auto tell = [&](size_t more) {
    const std::lock_guard lock(one_at_a_time);
    finished += more;
    if (listener)
      listener({.fraction = static_cast<double>(finished) / static_cast<double>(tasks.size())});
  };
  tell(0);
  // Whole folds keep the threads busier than the steps of one small fit can. Those that are left
  // over at the end get the threads that would be idle.
  const size_t threads = thread_count();
  const size_t left_over = tasks.size() % threads;
  parallel_queue(tasks.size(), [&](size_t t, size_t) {
    FoldTask task = tasks[t];
    if (start == nullptr) task.options.columns.task = target_.task;
    split_.settle(task.options.columns);
    with_threads(t + left_over < tasks.size() ? 1 : divide_up(threads, left_over), [&] {
      const std::shared_ptr<EncodedFold> fold = encoded_.get(
          table_, splits_, task.fold, task.options, start != nullptr ? &start->schema : nullptr);
      fold->cache.allows_warm_starts = warm_starts_;
      fits[t] = fit_fold(
          table_, *fold, task, [&](const Progress&) { tell(0); }, start);
    });
    tell(1);
  });
  return fits;
}

void Folds::adopt(size_t fold, FoldFit& fit) const {
  const Table held_out = table_.with_rows(splits_.at(fold).held_out);
  Notes repeated;
  const Stopwatch predicting;
  fit.predictions =
      predict_table(fit.pipeline, held_out, fit.pipeline.schema.target.name, repeated);
  fit.predict_seconds = predicting.seconds();
}

Trial Folds::conclude(std::vector<FoldFit> fits, const TrainOptions& options) const {
  Trial trial = judge(joined(fits), fits[0].pipeline.decision, options);
  const auto rows = static_cast<double>(trial.metrics.rows);
  for (FoldFit& fit : fits) {
    trial.fit_seconds += fit.fit_seconds / static_cast<double>(fits.size());
    trial.predict_seconds += fit.predict_seconds / rows;
    trial.length += fit.length.run;
    fit.pipeline.decision = trial.decision;
    trial.models.push_back(std::move(fit.pipeline));
  }
  trial.length = divide_up(trial.length, fits.size());
  return trial;
}

Trial Folds::judge(Predictions predictions, Decision decision, const TrainOptions& options) const {
  const Rows rows = last_of(rows_, predictions.values.size());
  if (target_.task == Task::classification) {
    fit_decision(decision, options, target_,
                 {targets_of(truth_, rows), last_of(weights_, rows.size()), predictions});
    decision.apply(target_, predictions);
  }
  require_usage(metric_ != Metric::log_loss || predictions.probabilities.cols() > 0,
                tr("this model has no probabilities for the log loss; --calibrate gives it some"));
  Trial trial = score(predictions);
  trial.decision = std::move(decision);
  trial.metrics = measure(target_, truth_, rows, predictions);
  if (options.metric && trial.is_complete())
    trial.metrics.beats_baseline = is_significantly_better(trial, baseline_);
  trial.out_of_fold.rows = rows;
  if (target_.task == Task::regression) trial.out_of_fold.predicted = predictions.values;
  if (target_.task == Task::regression || predictions.probabilities.cols() > 0)
    predictions.scores = {};
  trial.predictions = std::move(predictions);
  for (const Split& split : std::span(splits_).last(trial.folds))
    trial.fold_sizes.push_back(split.held_out.size());
  return trial;
}

}  // namespace workings
