#include "workflow/selection/folds.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "families/fit.h"

namespace workings {
namespace {

struct FoldResult {
  Pipeline pipeline;
  Predictions predictions;
  double fit_seconds = 0;
  double predict_seconds = 0;
};

FoldResult run_fold(const Table& table, EncodedFold& fold, const TrainOptions& options,
                    const ProgressListener& listener, const Pipeline* start) {
  const TrainingSet& set = fold.set;
  Notes repeated;
  const Stopwatch fitting;
  const Fit fit = fit_model({.set = set,
                             .options = options,
                             .start = start != nullptr ? &start->model : nullptr,
                             .listener = listener,
                             .detail = Detail::none,
                             .cache = &fold.cache},
                            repeated);
  FoldResult result{.pipeline = {options.kind, set.schema, fit.model},
                    .fit_seconds = fitting.seconds()};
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

Predictions joined(const std::vector<FoldResult>& results, size_t rows) {
  const Predictions& first = results[0].predictions;
  Predictions all{Matrix(rows, first.scores.cols()), Matrix(rows, first.probabilities.cols())};
  for (const FoldResult& result : results) {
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

size_t parse_fold_count(const std::string& text) {
  const auto count = parse_option<uint64_t>("cv", text);
  require_usage(count >= 2, tr("{0} must be at least 2", "--cv"));
  return count;
}

Folds::Folds(const Table& table, const TrainingSet& whole, const TrainOptions& options,
             size_t count, size_t max_rows)
    : table_(table),
      target_(whole.schema.target),
      truth_(whole.truth),
      split_(whole.split),
      metric_(options.metric.value_or(default_metric(options, target_))) {
  if (options.traits().inputs.one_class || target_.task == Task::clustering)
    throw UsageError(tr("cross-validation needs a target, and this model has none"));
  Rows rows = whole.rows.train;
  const RowLabels labels = whole.labels();
  if (rows.size() > max_rows) {
    const double unused = 1 - static_cast<double>(max_rows) / static_cast<double>(rows.size());
    const RowLabels at_any_time{labels.targets, labels.task, labels.groups};
    rows = split_rows(rows, at_any_time, unused, Random(options.seed, Stream::sample)).train;
  }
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
  row_count_ = rows.size();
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
  return {scoring_for(metric, target_), targets_of(truth_, rows_), predictions};
}

Trial Folds::score(const Predictions& predictions) const {
  const Scorer own = scorer(metric_, predictions);
  Moments among_folds;
  for (Range fold; const Split& split : splits_) {
    fold = {fold.end, fold.end + split.held_out.size()};
    const double score = own.score([&](size_t r) { return r >= fold.begin && r < fold.end; });
    if (!std::isnan(score)) among_folds.add(score);
  }
  const double mean = own.score();
  return {{mean, among_folds.deviation()},
          as_loss(metric_, mean),
          jackknife_->pseudo_values(metric_, own)};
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
  TrainOptions settled = options;
  if (start == nullptr) settled.columns.task = target_.task;
  split_.settle(settled.columns);
  std::vector<FoldResult> results(splits_.size());
  std::mutex one_at_a_time;
  size_t finished = 0;
  const auto tell = [&](size_t more) {
    const std::lock_guard lock(one_at_a_time);
    finished += more;
    if (listener)
      listener({.fraction = static_cast<double>(finished) / static_cast<double>(splits_.size())});
  };
  // Whole folds keep the threads busier than the steps of one small fit can.
  const size_t threads_each = divide_up(thread_count(), splits_.size());
  parallel_queue(splits_.size(), [&](size_t f, size_t) {
    with_threads(threads_each, [&] {
      const std::shared_ptr<EncodedFold> fold =
          encoded_.get(table_, splits_, f, settled, start != nullptr ? &start->schema : nullptr);
      results[f] = run_fold(
          table_, *fold, settled, [&](const Progress&) { tell(0); }, start);
    });
    if (f > 0) results[f].pipeline = {};
    tell(1);
  });
  Predictions all = joined(results, rows_.size());
  Decision& decision = results[0].pipeline.decision;
  if (target_.task == Task::classification) {
    fit_decision(decision, options, target_, {targets_of(truth_, rows_), weights_, all});
    decision.apply(target_, all);
  }
  require_usage(metric_ != Metric::log_loss || all.probabilities.cols() > 0,
                tr("this model has no probabilities for the log loss; --calibrate gives it some"));
  Trial trial = score(all);
  trial.decision = decision;
  if (target_.task == Task::regression) trial.out_of_fold = {rows_, all.values};
  trial.metrics = measure(target_, truth_, rows_, all);
  if (options.metric) trial.metrics.beats_baseline = is_significantly_better(trial, baseline_);
  trial.first_fold = results[0].pipeline;
  for (const FoldResult& result : results) {
    trial.fit_seconds += result.fit_seconds / static_cast<double>(results.size());
    trial.predict_seconds += result.predict_seconds / static_cast<double>(rows_.size());
  }
  return trial;
}

}  // namespace workings
