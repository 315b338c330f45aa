#pragma once

#include "families/history.h"
#include "pipeline/metrics.h"

namespace workings {

enum class ScoredOn { test, holdout, training, folds };
constexpr auto names_of(ScoredOn) { return name_list("test", "holdout", "training", "folds"); }

// The model that made the out-of-fold predictions for some rows.
struct FoldModel {
  Pipeline pipeline;
  Rows rows;
};

// Everything that a report is made from: a model, its training, and the rows that scored it.
struct Study {
  Pipeline pipeline;
  TrainOptions options;
  TrainingSet set;
  History history;
  ScoredOn scored_on = ScoredOn::holdout;
  const Table* table = nullptr;  // of the scored rows
  std::optional<TestSet> test;
  Predictions predictions;  // of rows(); those of folds are out-of-fold, and not the pipeline's own
  Metrics metrics;
  Text ending;                         // as in Fit
  Rows fold_rows;                      // these two are set if it was scored on folds
  std::vector<FoldModel> fold_models;  // some may have been too large to keep

  const Features& features() const { return test ? test->features : set.examples.features; }
  EncodedRows encoded() const { return test ? test->encoded() : set.examples; }
  // --metric, or else one that can tell this model's worth.
  Metric metric() const {
    if (options.metric && (options.metric != Metric::log_loss || pipeline.gives_probabilities()))
      return *options.metric;
    const Target& target = pipeline.schema.target;
    if (target.task == Task::regression) return target.quantile ? Metric::pinball_loss : Metric::r2;
    return metrics.find(Metric::auc) ? Metric::auc : Metric::accuracy;
  }
  const std::vector<double>& truth() const { return test ? test->targets.values : set.truth; }
  // Where the table holds a model's columns.
  ColumnMatch match_for(const Schema& schema) const {
    return match_columns(schema, *table, test ? std::nullopt : options.columns.target);
  }
  const Rows& rows() const {
    if (test) return test->targets.labelled;
    if (scored_on == ScoredOn::folds) return fold_rows;
    return scored_on == ScoredOn::holdout ? set.rows.held_out : set.rows.train;
  }
};

}  // namespace workings
