#include "training.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "pipeline/option_values.h"
#include "pipeline/reading.h"
#include "render/render.h"

namespace workings::cli {
namespace {

Text scored_rows(ScoredOn scored_on, size_t rows) {
  switch (scored_on) {
    case ScoredOn::test: return tr("{0:test row|test rows}", rows);
    case ScoredOn::holdout: return tr("{0:held-out row|held-out rows}", rows);
    case ScoredOn::folds: return tr("{0} rows, each predicted by the other folds", rows);
    case ScoredOn::training: break;
  }
  return tr("its own {0} training rows, which flatters it", rows);
}

}  // namespace

std::vector<Parameter> training_parameters() {
  return {data_parameter(),
          {"output", "MODEL", tr("Where to save the model (default: STEM.KIND.safetensors)")},
          {"report", "FILE.html", tr("Also write a report in pictures")},
          {"test", "DATA", tr("Score on this file instead of held-out rows")},
          labels_parameter(),
          {"test-labels", "FILE", tr("The labels of the --test array")}};
}

std::optional<Table> read_test(const Arguments& arguments, const Table& training, Notes& notes) {
  if (!arguments.has("test")) return std::nullopt;
  ReadOptions read = arguments.read_options();
  read.labels = arguments.find("test-labels").value_or("");
  if (!read.missing && !training.has_block()) read.missing = training.columns[0].notation().missing;
  if (training.has_header) read.known_names = training.names();
  // These tell a first row of categories from a header.
  for (size_t c = 0; c < training.columns.size(); ++c) {
    const Column& column = training.columns[c];
    if (!column.notation().unit.empty()) read.known_units.push_back(column.notation().unit);
    if (column.notation().decimal == Decimal::comma) read.known_decimal = Decimal::comma;
    if (column.has_dates()) read.known_date_order = column.notation().date_order;
    if (!column.is_text()) continue;
    for (const auto& [level, count] : column.count_texts(all_rows(column.rows())))
      read.known_values.push_back(level);
  }
  return read_on_every_rank(arguments["test"], read, *training.communicator, notes);
}

size_t fold_count(const Arguments& arguments) {
  const auto given = arguments.find("cv");
  const size_t count = given ? parse_option<uint64_t>("cv", *given) : Folds::usual_count;
  if (count < 2) throw UsageError(tr("{0} must be at least 2", "--cv"));
  return count;
}

void score_by_folds(const Trial& trial, TrainResult& result) {
  if (result.scored_on != ScoredOn::training) return;
  result.scored_on = ScoredOn::folds;
  result.metrics = trial.metrics;
}

Facts data_facts(const Table& table, const Schema& schema) {
  return {{tr("Data"), describe_table(table)},
          {tr("Target"), describe_target(schema.target)},
          {tr("Inputs"), describe_inputs(schema)}};
}

Facts model_facts(const TrainResult& result) {
  const Pipeline& pipeline = result.pipeline;
  Facts facts{{tr("Model"), tr("{0}: {1}", name_of(pipeline.kind), describe_model(pipeline))},
              {tr("Training"),
               tr("{0} s; {1}", fmt::format("{:.2f}", result.fit_seconds), result.fit.ending)}};
  const Text rows = scored_rows(result.scored_on, result.metrics.rows);
  std::ranges::copy(describe_score(result.metrics, pipeline, rows), std::back_inserter(facts));
  return facts;
}

std::string saved_text(const Arguments& arguments, const TrainResult& result,
                       const std::string& path, const Console& console) {
  const Text saved =
      result.refitted
          ? tr("Saved {0}, trained again after scoring, on {1:row|rows}", path, result.fit.rows)
          : tr("Saved {0}, trained on {1:row|rows}", path, result.fit.rows);
  if (!arguments.has("report")) return console.line(saved);
  return console.line(saved) + console.line(tr("Saved {0}", arguments["report"]));
}

Json training_json(const Table& table, const TrainResult& result, const std::string& path) {
  Json object = pipeline_json(result.pipeline);
  object["rows"] = table.rows;
  object["trained_rows"] = result.fit.rows;
  object["scored_on"] = name_of(result.scored_on);
  add_metrics_json(result.metrics, result.pipeline.schema.target, object);
  object["fit_seconds"] = result.fit_seconds;
  if (result.scored_on == ScoredOn::test) object["predict_seconds"] = result.predict_seconds;
  for (const auto& [name, count] : result.fit.counts) object[name] = count;
  for (const auto& [name, figure] : result.fit.figures) object[name] = figure;
  object["step"] = result.fit.step;
  object["stopped"] = result.fit.stopped;
  object["output"] = path;
  return object;
}

Json trial_json(const Tried& tried) {
  Json object;
  OptionValues options = tried.own;
  if (auto kind = options.extract("model")) object["model"] = kind.mapped();
  object["options"] = options;
  object["score"] = tried.trial.score.mean;
  object["spread"] = tried.trial.score.spread;
  object["fit_seconds"] = tried.trial.fit_seconds;
  object["row_seconds"] = tried.trial.predict_seconds;
  return object;
}

Json ranking_json(const std::vector<Tried>& ranking) {
  Json list;
  for (const Tried& tried : ranking) {
    list.push_back(trial_json(tried));
    list.back()["tied_with_best"] = !is_clearly_better(ranking[0].trial, tried.trial);
  }
  return list;
}

void write_report(const Arguments& arguments, TrainRequest request, const TrainResult& result,
                  Report report, Json& object, Console& console) {
  if (!arguments.has("report")) return;
  report.notes = console.notes;
  std::shared_ptr<const Study> study = result.study;
  if (result.scored_on == ScoredOn::folds) {
    request.options.holdout = 1 / static_cast<double>(fold_count(arguments));
    request.options.refit = false;
    request.keep_study = true;
    Notes repeated;
    study = train(request, repeated).study;
  }
  if (result.refitted || result.scored_on == ScoredOn::folds) {
    report.facts.emplace_back(tr("Pictures"),
                              tr("of a twin of the saved model, scored on {0}",
                                 scored_rows(study->scored_on, study->metrics.rows)));
  }
  object["report"] = arguments["report"];
  object["diagnoses"] = Json::array();
  for (const auto& [name, sentence] : report_on(*study, result.metrics, report)) {
    object["diagnoses"].push_back(name);
    console.notes.push_back(sentence);
  }
  write_file(arguments["report"], report_html(report, console.language));
}

}  // namespace workings::cli
