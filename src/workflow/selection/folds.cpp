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

FoldResult run_fold(const Table& table, const Split& rows, const TrainOptions& options,
                    const ProgressListener& listener, const Pipeline* start) {
  Notes repeated;
  const TrainingSet set = make_training_set(
      table, options, start != nullptr ? &start->schema : nullptr, repeated, &rows);
  const Stopwatch fitting;
  const Fit fit =
      fit_model({set, options, start != nullptr ? &start->model : nullptr, listener}, repeated);
  FoldResult result{.pipeline = {options.kind, set.schema, fit.model},
                    .fit_seconds = fitting.seconds()};
  listener({});  // if it has interrupted the fit, it does so again
  const Stopwatch predicting;
  result.predictions = predict_rows(result.pipeline, table, set.examples.features, rows.held_out);
  result.predict_seconds = predicting.seconds();
  return result;
}

}  // namespace

bool is_significantly_better(const Trial& trial, const Trial& other) {
  const auto first_duplicate = [&](size_t r) {
    return trial.duplicates.empty() ? r : trial.duplicates[r];
  };
  std::vector<double> differences(trial.row_scores.size());
  for (size_t r = 0; r < differences.size(); ++r)
    differences[first_duplicate(r)] += trial.row_scores[r] - other.row_scores[r];
  Moments lead;
  for (size_t r = 0; r < differences.size(); ++r) {
    if (first_duplicate(r) == r) lead.add(differences[r]);
  }
  const double largest = std::max(0.0, lead.highest());
  // McNemar's continuity correction: without it, four rows to none would count as clear.
  return lead.mean() - largest / lead.count() > 2 * lead.deviation() / std::sqrt(lead.count() - 1);
}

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
      metric_(target_.task == Task::regression ? "r2"
              : options.class_weight           ? "balanced_accuracy"
                                               : "accuracy") {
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
  if (!labels.groups.empty()) duplicates_ = first_of_groups(rows_, labels.groups);
}

// A row's score is 1 or 0 for a class, and for a value 1 − its squared error over the variance.
// So their mean is the accuracy or R², even where a fold is too small to have one of its own.
Trial Folds::score(const std::vector<double>& answers) const {
  Moments values;
  std::vector<double> class_rows(target_.classes.size());
  for (const Row row : rows_) {
    values.add(truth_[row]);
    if (!class_rows.empty()) ++class_rows[static_cast<size_t>(truth_[row])];
  }
  const auto classes =
      static_cast<double>(std::ssize(class_rows) - std::ranges::count(class_rows, 0));
  const double deviation = values.scaling(Scale::zscore).spread;
  const auto score_of = [&](double truth, double answer) -> double {
    if (metric_ == "r2") return 1 - std::pow((answer - truth) / deviation, 2);
    if (answer != truth) return 0;
    return metric_ == "accuracy"
               ? 1
               : values.count() / classes / class_rows[static_cast<size_t>(truth)];
  };
  Trial trial{.duplicates = duplicates_};
  Moments among_folds;
  for (const Split& split : splits_) {
    Moments own;
    for (const Row row : split.held_out)
      own.add(
          trial.row_scores.emplace_back(score_of(truth_[row], answers[trial.row_scores.size()])));
    among_folds.add(own.mean());
  }
  const double total = std::reduce(trial.row_scores.begin(), trial.row_scores.end());
  trial.score = {total / values.count(), among_folds.deviation()};
  return trial;
}

Trial Folds::baseline() const {
  std::vector<double> answers;
  for (const Split& split : splits_) {
    Target own = target_;
    fit_target(own, truth_, split.train, false);
    answers.insert(answers.end(), split.held_out.size(), own.baseline.value());
  }
  return score(answers);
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
      results[f] = run_fold(
          table_, splits_[f], settled, [&](const Progress&) { tell(0); }, start);
    });
    if (f > 0) results[f].pipeline = {};
    tell(1);
  });
  Predictions all{.probabilities =
                      Matrix(rows_.size(), results[0].predictions.probabilities.cols())};
  for (const FoldResult& result : results) {
    std::ranges::copy(result.predictions.probabilities.view().storage(),
                      all.probabilities.view().row(all.values.size()));
    std::ranges::copy(result.predictions.values, std::back_inserter(all.values));
  }
  Trial trial = score(all.values);
  trial.metrics = measure(target_, truth_, rows_, all);
  trial.first_fold = results[0].pipeline;
  for (const FoldResult& result : results) {
    trial.fit_seconds += result.fit_seconds / static_cast<double>(results.size());
    trial.predict_seconds += result.predict_seconds / static_cast<double>(rows_.size());
  }
  return trial;
}

}  // namespace workings
