#include "workflow/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "explain/source.h"
#include "workflow/ranking.h"

namespace workings {
namespace {

Text describe_format(const Table& table) {
  if (table.format == TableFormat::libsvm) return "LIBSVM";
  if (table.format == TableFormat::idx) return "IDX";
  if (table.format == TableFormat::npy) return "NumPy";
  if (table.format == TableFormat::parquet)
    return tr("{0:column|columns} in {1}", table.columns.size(), "Parquet");
  if (table.format == TableFormat::arff || table.format == TableFormat::json)
    return tr("{0:column|columns} in {1}", table.columns.size(),
              table.format == TableFormat::arff ? "ARFF" : "JSON");
  const Text header = table.has_header ? tr("with a header") : tr("no header");
  if (table.is_workbook())
    return tr("{0:column|columns} on the tab {1}, {2}", table.columns.size(), quote(table.sheet),
              header);
  const Text format = tr("{0:column|columns} split at {1}, {2}", table.columns.size(),
                         table.delimiter_name(), header);
  const auto has_commas = [](const Column& column) {
    return column.notation().decimal == Decimal::comma;
  };
  return std::ranges::any_of(table.columns, has_commas) ? tr("{0}, decimal commas", format)
                                                        : format;
}

void add_metrics_json(const Metrics& metrics, const Target& target, Json& object) {
  constexpr size_t max_classes_in_json = 1000;
  const auto add_metrics = [&](std::initializer_list<Metric> wanted) {
    for (const Metric metric : wanted) {
      if (const auto score = metrics.find(metric)) object["metrics"][name_of(metric)] = *score;
    }
  };
  object["scored_rows"] = metrics.rows;
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) {
    object["metrics"] = {{"accuracy", classes->accuracy},
                         {"balanced_accuracy", classes->balanced_accuracy}};
    add_metrics({Metric::log_loss, Metric::f1, Metric::auc, Metric::average_precision});
    if (classes->baseline_accuracy) object["baseline"]["accuracy"] = *classes->baseline_accuracy;
    if (target.classes.size() <= max_classes_in_json) {
      object["confusion"] = classes->confusion_matrix(target.classes.size());
    }
    return;
  }
  if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures)) {
    object["metrics"] = {{"inertia", clusters->inertia}};
    if (clusters->adjusted_rand) object["metrics"]["adjusted_rand"] = *clusters->adjusted_rand;
    object["sizes"] = clusters->sizes;
    return;
  }
  const auto& values = std::get<RegressionMetrics>(metrics.figures);
  object["metrics"] = {{"r2", values.r2}, {"rmse", values.rmse}, {"mae", values.mae}};
  add_metrics({Metric::poisson_deviance, Metric::pinball_loss});
  if (values.baseline_rmse) object["baseline"]["rmse"] = *values.baseline_rmse;
  object["residuals"] = {{"quantiles", RegressionMetrics::quantiles}, {"values", values.residuals}};
}

Facts data_facts(const Table& table, const TrainResult& result) {
  const Schema& schema = result.pipeline.schema;
  Facts facts{{tr("Data"), describe_table(table)},
              {tr("Target"), describe_target(schema.target)},
              {tr("Inputs"), describe_inputs(schema)}};
  const Text column = quote(result.split.column);
  if (result.split.kind == SplitKind::group)
    facts.emplace_back(tr("Split"), tr("by group: no {0} is on both sides", column));
  if (result.split.kind == SplitKind::time)
    facts.emplace_back(tr("Split"), tr("in time, by {0}", column));
  return facts;
}

void add_binary_facts(const ClassMetrics& metrics, const Pipeline& pipeline, Facts& facts) {
  const Target& target = pipeline.schema.target;
  if (!metrics.auc) return;
  const Text positive = quote(target.classes[target.positive]);
  facts.emplace_back(
      tr("Ranking"),
      tr("AUC {0}; average precision {1} for {2}", format_score(*metrics.auc, Metric::auc),
         format_score(*metrics.average_precision, Metric::average_precision), positive));
  if (!pipeline.decision.threshold) return;
  const auto counts = metrics.confusion_matrix(2);
  const size_t yes = target.positive;
  const auto fraction = [&](size_t others) {
    return percent(static_cast<double>(counts[yes][yes]) /
                   static_cast<double>(std::max<size_t>(1, counts[yes][yes] + others)));
  };
  facts.emplace_back(
      tr("Threshold"),
      tr("{0} from a probability of {1}: precision {2}, recall {3}, F1 {4}", positive,
         fmt::format("{:.3g}", *pipeline.decision.threshold), fraction(counts[1 - yes][yes]),
         fraction(counts[yes][1 - yes]), format_score(metrics.f1, Metric::f1)));
}

// The --metric that the model was trained with, unless another line always has it.
void add_chosen_metric(const Metrics& metrics, const Pipeline& pipeline, Facts& facts) {
  if (!pipeline.training || !pipeline.training->options.contains("metric")) return;
  const std::optional<Metric> metric = from_name<Metric>(pipeline.training->options.at("metric"));
  const std::array others{Metric::log_loss, Metric::balanced_accuracy, Metric::f1,
                          Metric::poisson_deviance};
  if (std::ranges::count(others, metric) == 0 || !metrics.find(*metric)) return;
  facts.emplace_back(tr("Metric"), tr("{0} of {1}", describe_metric(*metric),
                                      format_score(*metrics.find(*metric), *metric)));
}

Json result_json(const Table& table, const TrainResult& result) {
  Json object = evaluation_json(result.pipeline, table, result.metrics);
  object["trained_rows"] = result.fit.rows;
  object["scored_on"] = name_of(result.scored_on);
  const SplitPlan& split = result.split;
  object["split"] = {{"kind", name_of(split.kind)},
                     {"column", split.kind == SplitKind::random ? Json() : Json(split.column)}};
  if (result.latest) {
    object["latest"]["column"] = split.unordered_dates;
    add_metrics_json(*result.latest, result.pipeline.schema.target, object["latest"]);
  }
  object["fit_seconds"] = result.fit_seconds;
  if (result.scored_on == ScoredOn::test) object["predict_seconds"] = result.predict_seconds;
  for (const auto& [name, value] : result.fit.named_results()) {
    if (const auto* count = std::get_if<size_t>(&value)) object[name] = *count;
    if (const auto* number = std::get_if<double>(&value)) object[name] = *number;
  }
  object["step"] = result.fit.step;
  object["stopped"] = result.fit.stopped;
  return object;
}

Json trial_json(const Candidate& tried) {
  Json object;
  OptionValues options = tried.options;
  if (auto kind = options.extract("model")) object["model"] = kind.mapped();
  object["options"] = options;
  object["score"] = tried.trial.score.mean;
  object["spread"] = tried.trial.score.spread;
  object["fit_seconds"] = tried.trial.fit_seconds;
  object["row_seconds"] = tried.trial.predict_seconds;
  if (tried.trial.bytes > 0) object["bytes"] = tried.trial.bytes;
  if (!tried.trial.is_complete()) object["dropped_after"] = tried.trial.folds;
  return object;
}

Json ranking_json(const Ranking& ranking) {
  Json list;
  for (const Candidate& candidate : ranking.candidates) {
    list.push_back(trial_json(candidate));
    list.back()["tied_with_best"] =
        !is_significantly_better(ranking.candidates[0].trial, candidate.trial);
  }
  return list;
}

}  // namespace

std::string format_metric(double value) { return format_score(value, Metric::rmse); }

Text describe_model(const Pipeline& pipeline) {
  return tr("{0}: {1}", pipeline.kind->name, pipeline.model.describe());
}

Text describe_scored_rows(ScoredOn scored_on, size_t rows, const SplitPlan& split) {
  if (split.kind == SplitKind::time && scored_on == ScoredOn::folds)
    return tr("the latest {0} rows, each predicted from earlier ones", rows);
  if (split.kind == SplitKind::time && scored_on == ScoredOn::holdout)
    return tr("the latest {0:row|rows}, held out", rows);
  switch (scored_on) {
    case ScoredOn::test: return tr("{0:test row|test rows}", rows);
    case ScoredOn::holdout: return tr("{0:held-out row|held-out rows}", rows);
    case ScoredOn::folds: return tr("{0} rows, each predicted by the other folds", rows);
    case ScoredOn::training: break;
  }
  return tr("its own {0} training rows, which is optimistic", rows);
}

Text describe_table(const Table& table) {
  return tr("{0}: {1:row|rows}; {2}", table.file, table.rows, describe_format(table));
}

Text describe_target(const Target& target) {
  if (target.task == Task::clustering) return tr("none; {0} clusters", target.classes.size());
  Text task = target.task == Task::regression
                  ? tr("regression")
                  : tr("{0} classes ({1})", target.classes.size(), quote_list(target.classes, 5));
  if (target.name.empty()) return task;
  return tr("{0}: {1}", target_title(target), task);
}

Text describe_inputs(const Schema& schema) {
  const Text features = tr("{0:feature|features}", schema.width());
  if (schema.numbered) return tr("{0}, by position", features);
  const size_t numeric = std::ranges::count(schema.inputs, ColumnType::numeric, &InputColumn::type);
  const size_t text = std::ranges::count(schema.inputs, ColumnType::text, &InputColumn::type);
  const size_t categorical = schema.inputs.size() - numeric - text;
  if (text == 0)
    return tr("{0}, from {1} numeric and {2} categorical columns", features, numeric, categorical);
  return tr("{0}, from {1} numeric, {2} categorical and {3} text columns", features, numeric,
            categorical, text);
}

Facts score_facts(const Metrics& metrics, const Pipeline& pipeline, const Text& rows) {
  const Target& target = pipeline.schema.target;
  Facts facts;
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) {
    facts.emplace_back(tr("Score"), tr("accuracy {0} on {1}", percent(classes->accuracy), rows));
    if (pipeline.training && pipeline.training->options.contains("class-weight")) {
      facts.emplace_back(
          tr("Balanced"),
          tr("{0} with each class counting the same, as --class-weight asks; guessing gets {1}",
             percent(classes->balanced_accuracy),
             percent(1 / static_cast<double>(target.classes.size()))));
    }
    add_binary_facts(*classes, pipeline, facts);
    add_chosen_metric(metrics, pipeline, facts);
    if (classes->baseline_accuracy && metrics.baseline) {
      facts.emplace_back(tr("Baseline"), tr("accuracy {0}, by always answering {1}",
                                            percent(*classes->baseline_accuracy),
                                            quote(format_prediction(target, *metrics.baseline))));
    }
    return facts;
  }
  if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures)) {
    facts.emplace_back(tr("Score"), tr("inertia {0} on {1}", format_metric(clusters->inertia),
                                       tr("{0:row|rows}", metrics.rows)));
    if (!clusters->adjusted_rand) return facts;
    facts.emplace_back(tr("Agreement"), tr("adjusted Rand index {0} with the labels; 0 is chance",
                                           fmt::format("{:.3f}", *clusters->adjusted_rand)));
    return facts;
  }
  const auto& values = std::get<RegressionMetrics>(metrics.figures);
  const std::string r2 =
      values.r2 > -10 ? fmt::format("{:.3f}", values.r2) : format_metric(values.r2);
  facts.emplace_back(tr("Score"), tr("R² {0}, RMSE {1}, MAE {2} on {3}", r2,
                                     format_metric(values.rmse), format_metric(values.mae), rows));
  if (values.pinball_loss) {
    facts.emplace_back(tr("Quantile"), tr("{0} of the targets are at most their predictions, where "
                                          "the aim is {1}; pinball loss {2}",
                                          percent(values.fraction_below), percent(*target.quantile),
                                          format_metric(*values.pinball_loss)));
  }
  add_chosen_metric(metrics, pipeline, facts);
  if (values.baseline_rmse && metrics.baseline) {
    facts.emplace_back(tr("Baseline"),
                       tr("RMSE {0}, by always answering the mean, {1}",
                          format_metric(*values.baseline_rmse), format_metric(*metrics.baseline)));
  }
  return facts;
}

Facts model_facts(const TrainResult& result) {
  Facts facts{{tr("Model"), describe_model(result.pipeline)},
              {tr("Training"),
               tr("{0} s; {1}", fmt::format("{:.2f}", result.fit_seconds), result.fit.ending)}};
  const Text rows = describe_scored_rows(result.scored_on, result.metrics.rows, result.split);
  std::ranges::copy(score_facts(result.metrics, result.pipeline, rows), std::back_inserter(facts));
  if (!result.latest) return facts;
  const Text latest = tr("the latest {0:row|rows} by {1}, for a model of the earlier ones",
                         result.latest->rows, quote(result.split.unordered_dates));
  facts.emplace_back(tr("Latest"),
                     tr("{0}. To forecast, name that column in --time",
                        score_facts(*result.latest, result.pipeline, latest)[0].second));
  return facts;
}

Facts training_facts(const TrainRequest& request, const TrainResult& result) {
  Facts facts = data_facts(*request.data.table, result);
  std::ranges::copy(model_facts(result), std::back_inserter(facts));
  const auto& plan = request.cross_validation;
  if (!plan) return facts;
  facts.emplace_back(tr("Folds"),
                     tr("{0} over {1} folds", describe_best_score(*result.ranking), plan->folds));
  if (plan->is_search)
    facts.emplace_back(tr("Chosen"), options_line(result.ranking->candidates[0].options));
  return facts;
}

Facts comparison_facts(const CompareRequest& request, const Comparison& comparison) {
  Facts facts = data_facts(request.table, comparison.best);
  Text effort = tr("{0:candidate|candidates} on {1} folds, in {2} s", comparison.tried.size(),
                   request.options.folds, fmt::format("{:.1f}", comparison.seconds));
  if (!comparison.needless.empty())
    effort = tr("{0}; {1} more were not needed", effort, comparison.needless.size());
  if (!comparison.untried.empty()) {
    effort =
        tr("{0}. The --budget of {1} s left {2} untried, starting with {3}", effort,
           request.options.budget, comparison.untried.size(), options_line(comparison.untried[0]));
  }
  facts.emplace_back(tr("Compared"), effort);
  return facts;
}

Facts winner_facts(const Comparison& comparison) {
  Facts facts = model_facts(comparison.best);
  const Ranking& ranking = comparison.ranking;
  if (!comparison.best.pipeline.is_ensemble()) {
    if (comparison.single_score.mean == ranking.candidates[0].trial.score.mean) return facts;
    facts.emplace_back(
        tr("Selection"),
        tr("{0} of {1}, if the other folds also choose the model", describe_metric(ranking.metric),
           format_score(comparison.single_score.mean, ranking.metric)));
    return facts;
  }
  const Trial& blend = ranking.candidates[0].trial;
  const auto& [options, single] = ranking.candidates[1];
  const auto describe = [&](double score, const Trial& trial) {
    return tr("{0}; {1} per row; {2} of {3}", format_size(trial.bytes),
              format_duration(trial.predict_seconds), describe_metric(ranking.metric),
              format_score(score, ranking.metric));
  };
  facts.emplace_back(tr("Blend"), describe(blend.score.mean, blend));
  facts.emplace_back(tr("One model"),
                     tr("{0}, if it too is chosen by the other folds. --models {1} saves one",
                        describe(comparison.single_score.mean, single), options.at("model")));
  return facts;
}

Json pipeline_json(const Pipeline& pipeline) {
  const Target& target = pipeline.schema.target;
  Json object{{"model", pipeline.kind->name},
              {"task", name_of(target.task)},
              {"target", target.name},
              {"features", pipeline.schema.width()}};
  if (target.task != Task::regression) object["classes"] = target.classes;
  if (target.task == Task::classification && target.classes.size() == 2)
    object["positive"] = target.classes[target.positive];
  if (pipeline.decision.threshold) object["threshold"] = *pipeline.decision.threshold;
  for (size_t m = 0; m < pipeline.members.size(); ++m) {
    OptionValues options = pipeline.members[m].options;
    options.erase("model");
    object["members"].push_back({{"model", pipeline.members[m].models[0].kind->name},
                                 {"options", options},
                                 {"weight", pipeline.model.get<Blend>().weights()[m]}});
  }
  return object;
}

Json evaluation_json(const Pipeline& pipeline, const Table& table, const Metrics& metrics) {
  Json object = pipeline_json(pipeline);
  object["rows"] = table.rows;
  add_metrics_json(metrics, pipeline.schema.target, object);
  return object;
}

Json training_json(const TrainRequest& request, const TrainResult& result) {
  Json object = result_json(*request.data.table, result);
  const auto& plan = request.cross_validation;
  if (!plan) return object;
  const Estimate score = result.ranking->candidates[0].trial.score;
  object["cv"] = {{"folds", plan->folds},
                  {"metric", name_of(result.ranking->metric)},
                  {"score", score.mean},
                  {"spread", score.spread}};
  if (plan->is_search) object["search"] = ranking_json(*result.ranking);
  return object;
}

Json comparison_json(const CompareRequest& request, const Comparison& comparison) {
  Json object = result_json(request.table, comparison.best);
  object["best"] = comparison.best.pipeline.kind->name;
  object["metric"] = name_of(comparison.ranking.metric);
  object["lower_is_better"] = lower_is_better(comparison.ranking.metric);
  object["models"] = ranking_json(comparison.ranking);
  object["single_score"] = comparison.single_score.mean;
  object["baseline_score"] = comparison.ranking.baseline.score.mean;
  for (const Candidate& candidate : comparison.tried)
    object["tried"].push_back(trial_json(candidate));
  object["needless"] = comparison.needless;
  object["untried"] = comparison.untried;
  object["leaks"] = comparison.leaks;
  return object;
}

}  // namespace workings
