#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "base/text_table.h"
#include "command.h"
#include "formats/model_file.h"
#include "formats/schema.h"
#include "summary.h"
#include "workflow/columns.h"

namespace workings::cli {
namespace {

using Grid = std::vector<std::vector<std::string>>;

void inspect_data(const Table& table, Console& console) {
  const std::vector<ColumnReport> reports = describe_columns(table);
  Json columns = Json::array();
  for (const ColumnReport& report : reports) {
    Json& entry = columns.emplace_back(report.json);
    if (report.left_out) entry["left_out"] = console.say(*report.left_out);
  }
  Grid grid;
  for (const Listing listing = column_listing(reports);
       const std::vector<Text>& row : listing.rows) {
    grid.emplace_back();
    for (const Text& cell : row) grid.back().push_back(console.say(cell));
  }
  Json object{{"format", name_of(table.format)}, {"rows", table.rows}, {"columns", columns}};
  Facts facts{{tr("Data"), describe_table(table)}};
  if (table.has_block()) {
    const Schema schema = choose_inputs(table, {0}, {}, {}, {}, console.notes);
    object["features"] = schema.width();
    facts.emplace_back(tr("Inputs"), describe_inputs(schema));
  } else {
    object["header"] = table.has_header;
    if (table.format == TableFormat::delimited)
      object["delimiter"] = table.is_aligned ? "spaces" : std::string(1, table.delimiter);
    if (table.is_workbook()) object["sheet"] = table.sheet;
  }
  if (console.json) return console.print_json(object);
  console.print(facts_text(facts, console) + '\n' + text_table(grid, "rllrl"));
}

// The steps that follow the model's own output.
Facts output_facts(const Pipeline& pipeline) {
  const Target& target = pipeline.schema.target;
  Facts facts;
  if (const auto& trend = target.trend) {
    const Text time = quote(pipeline.schema.inputs[trend->input].name);
    facts.emplace_back(tr("Trend"), trend->slope > 0   ? tr("forecasts rise with {0}", time)
                                    : trend->slope < 0 ? tr("forecasts fall with {0}", time)
                                                       : tr("forecasts stay at the latest level"));
  }
  if (const auto threshold = pipeline.decision.threshold) {
    facts.emplace_back(tr("Threshold"), tr("{0} from a probability of {1}",
                                           quote(target.classes[target.positive]), *threshold));
  }
  return facts;
}

void inspect_model(const Pipeline& pipeline, Console& console) {
  const Schema& schema = pipeline.schema;
  if (console.json) {
    Json object = pipeline_json(pipeline);
    object["description"] = console.say(pipeline.model.describe());
    if (Tensors unlisted; pipeline.has_own_schema())
      object["schema"] = write_schema(schema, &unlisted);
    if (pipeline.training) object["training"] = write_training(*pipeline.training);
    return console.print_json(object);
  }
  Facts facts{{tr("Model"), describe_model(pipeline)},
              {tr("Target"), describe_target(schema.target)},
              {tr("Inputs"), describe_inputs(schema)}};
  std::ranges::copy(output_facts(pipeline), std::back_inserter(facts));
  if (const auto& record = pipeline.training) {
    std::vector<std::string> options;
    for (const auto& [name, value] : record->options) {
      if (name == "textbook") continue;
      const bool needs_quotes = value.empty() || value.find(' ') != std::string::npos;
      options.push_back("--" + name);
      if (value != "true") options.push_back(needs_quotes ? "'" + value + "'" : value);
    }
    facts.emplace_back(tr("Training"), pipeline.is_ensemble()
                                           ? tr("{0:row|rows}; {1}", record->rows, record->engine)
                                           : tr("{0:row|rows}; the weights are from step {1}; {2}",
                                                record->rows, record->step, record->engine));
    if (record->is_unconverged)
      facts.emplace_back(tr("Solver"), tr("it stopped before it had converged"));
    facts.emplace_back(tr("Options"), join(options, " "));
  }
  Grid grid;
  for (const InputColumn& input : schema.inputs) {
    const Text name = input.dates ? tr("{0} (days since 1970)", shortened(input.name, 30))
                                  : shortened(input.name, 30);
    grid.push_back({console.say(name), console.say(input.describe())});
  }
  // An ensemble's members each preprocess in their own way.
  const std::string details =
      pipeline.is_ensemble() ? members_text(pipeline, console) : text_table(grid, "l", "  ");
  console.print(facts_text(facts, console) + (details.empty() ? "" : "\n") + details);
}

void run_inspect(const Arguments& arguments, Console& console) {
  const std::string& path = arguments["DATA"];
  if (is_model_file(path)) return inspect_model(load_model(path), console);
  inspect_data(arguments.read_data({}, console.notes), console);
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          tr("Describe a data file or a model"),
          {{"DATA", "FILE", tr("A data file or a model"), true}, labels_parameter()},
          [](const Option& option) { return option.group == OptionGroup::reading; },
          run_inspect};
}

}  // namespace workings::cli
