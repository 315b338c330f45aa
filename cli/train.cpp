#include "pipeline/train.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "command.h"
#include "data/levels.h"
#include "formats/model_file.h"
#include "summary.h"

namespace workings::cli {
namespace {

std::string default_output(const std::string& data, ModelKind kind) {
  std::filesystem::path name = data == "-" ? "stdin" : std::filesystem::path(data).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem().string() + "." + name_of(kind) + ".safetensors";
}

Table read_test(const Arguments& arguments, const TrainOptions& options, const Table& training) {
  ReadOptions read = training_read_options(options);
  read.labels = arguments.find("test-labels").value_or("");
  if (training.has_header) read.known_names = training.names();
  // These tell a first row of categories from a header.
  for (const Column& column : training.columns) {
    if (!column.is_text()) continue;
    for (const auto& [level, count] : count_levels(column, all_rows(training.rows))) {
      read.known_values.push_back(level);
    }
  }
  return read_table(arguments["test"], read);
}

Text scored_rows(const TrainResult& result) {
  switch (result.scored_on) {
    case ScoredOn::test: return tr("{0:test row|test rows}", result.metrics.rows);
    case ScoredOn::holdout: return tr("{0:held-out row|held-out rows}", result.metrics.rows);
    case ScoredOn::training: break;
  }
  return tr("its own {0} training rows, which flatters it", result.metrics.rows);
}

// A run can blow up and still keep a finite loss, which the trainer lets pass.
bool is_far_off(const Metrics& metrics) {
  const auto* values = std::get_if<RegressionMetrics>(&metrics.figures);
  return values != nullptr && values->baseline_rmse > 0 &&
         values->rmse > 10 * *values->baseline_rmse;
}

void print_summary(const Table& table, const TrainResult& result, const std::string& path,
                   Console& console) {
  const Schema& schema = result.pipeline.schema;
  Facts facts{
      {tr("Data"), describe_table(table)},
      {tr("Target"), describe_target(schema.target)},
      {tr("Inputs"), describe_inputs(schema)},
      {tr("Model"), tr("{0}: {1}", name_of(result.pipeline.kind), describe_model(result.pipeline))},
      {tr("Training"),
       tr("{0} s; {1}", fmt::format("{:.2f}", result.fit_seconds), result.fit.ending)}};
  for (auto& fact : describe_score(result.metrics, schema.target, scored_rows(result))) {
    facts.push_back(std::move(fact));
  }
  const Text saved =
      result.refitted
          ? tr("Saved {0}, trained again after scoring, on {1:row|rows}", path, result.fit.rows)
          : tr("Saved {0}, trained on {1:row|rows}", path, result.fit.rows);
  console.print(facts_text(facts, console) + '\n' +
                errors_text(result.metrics, schema.target, console) + '\n' +
                printable(console.say(saved)) + '\n');
}

Json summary_json(const Table& table, const TrainResult& result, const std::string& path) {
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

void run(const Arguments& arguments, Console& console) {
  OptionValues values = arguments.options;
  std::optional<Pipeline> start;
  if (arguments.has("from")) start = load_model(arguments["from"]);
  if (start) values.emplace("model", name_of(start->kind));
  const TrainOptions options = parse_options(values, start.has_value());
  if (arguments.has("test-labels") && !arguments.has("test")) {
    throw UsageError(tr("{0} needs {1}", "--test-labels", "--test"));
  }
  const std::string path = arguments.output_path(default_output(arguments["DATA"], options.model));
  // A bad name should fail before the training does its work, and a refusal should not lose it.
  if (model_format_for(path) == ModelFormat::libsvm) {
    throw UsageError(
        tr("save the model as .safetensors or .json first; export then writes .libsvm"));
  }

  const Table table = arguments.read_data(start ? start->schema : Schema{});
  std::optional<Table> test;
  if (arguments.has("test")) test = read_test(arguments, options, table);

  const TrainResult result = train({.table = table,
                                    .options = options,
                                    .test = test ? &*test : nullptr,
                                    .start = start ? &*start : nullptr,
                                    .listener = console.progress_listener()},
                                   console.notes);
  if (is_network(options.model) && is_far_off(result.metrics)) {
    console.notes.push_back(
        tr("the errors are over ten times the baseline's. Try a lower --lr, or --scale zscore"));
  }
  save_model(result.pipeline, path);
  if (console.json) {
    console.print_json(summary_json(table, result, path));
  } else if (!console.quiet) {
    print_summary(table, result, path, console);
  }
}

}  // namespace

Command train_command() {
  return {"train",
          tr("Train a model on a table, score it and save it"),
          {data_parameter(),
           {"output", "MODEL", tr("Where to save the model (default: STEM.KIND.safetensors)")},
           {"test", "DATA", tr("Score on this file instead of held-out rows")},
           labels_parameter(),
           {"test-labels", "FILE", tr("The labels of the --test images")},
           {"from", "MODEL", tr("Go on from this model's weights and preprocessing")}},
          [](const Option&) { return true; },
          run};
}

}  // namespace workings::cli
