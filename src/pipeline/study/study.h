#pragma once

#include "families/history.h"
#include "pipeline/metrics.h"

namespace workings {

enum class ScoredOn { test, holdout, training, folds };
constexpr auto names_of(ScoredOn) { return name_list("test", "holdout", "training", "folds"); }

// Everything that a report is made from: a model, its training, and the rows that scored it.
struct Study {
  Pipeline pipeline;
  TrainOptions options;
  TrainingSet set;
  History history;
  ScoredOn scored_on = ScoredOn::holdout;
  const Table* table = nullptr;  // of the scored rows
  std::optional<TestSet> test;
  Predictions predictions;
  Metrics metrics;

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
  const Rows& rows() const {
    if (test) return test->targets.labelled;
    return scored_on == ScoredOn::holdout ? set.rows.held_out : set.rows.train;
  }
};

}  // namespace workings
