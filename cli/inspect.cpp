#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "base/text_table.h"
#include "command.h"
#include "features/duplicates.h"
#include "features/left_out.h"
#include "features/outliers.h"
#include "formats/model_file.h"
#include "formats/schema.h"
#include "summary.h"
#include "table/dates.h"
#include "table/units.h"

namespace workings::cli {
namespace {

using Grid = std::vector<std::vector<std::string>>;

struct ColumnReport {
  Json json;
  Text values;
  size_t missing = 0;
};

ColumnReport report_numbers(const Table& table, size_t c) {
  const Column& column = table.columns[c];
  const CellKind kind = column.has_dates() ? CellKind::date : CellKind::number;
  // Figures of only the other cells would mislead.
  if (const auto row = column.first_invalid_row(kind)) {
    return {{{"words", table.rows - column.count(kind) - column.count_missing()}},
            tr("{0}: {1}", table.row_title(*row), describe_invalid_cell(column, *row, kind)),
            column.count_missing()};
  }
  Moments moments;
  for (size_t row = 0; row < table.rows; ++row) {
    if (column.value(row).kind == kind) moments.add(column.number(row));
  }
  const std::string& unit = column.notation().unit;
  ColumnReport report{Json::object(), {}};
  if (moments.count() > 0 && (kind == CellKind::date || unit == time_unit)) {
    const auto spelt = kind == CellKind::date ? format_date : format_time;
    const std::string first = spelt(moments.lowest());
    const std::string last = spelt(moments.highest());
    report = {{{"min", first}, {"max", last}}, tr("{0} to {1}", first, last)};
  } else if (moments.count() > 0) {
    report = {{{"min", moments.lowest()},
               {"max", moments.highest()},
               {"mean", moments.mean()},
               {"deviation", moments.deviation()}},
              tr("{0} to {1}, mean {2}", moments.lowest(), moments.highest(), moments.mean())};
    if (!unit.empty()) report.values = tr("{0}; {1}", report.values, describe_unit(unit));
  }
  if (!unit.empty()) report.json["unit"] = unit;
  const Bounds inliers = find_inliers(column.numbers());
  const auto is_outlier = [&](double x) { return !std::isnan(x) && !inliers.contains(x); };
  if (const auto outliers = std::ranges::count_if(column.numbers(), is_outlier); outliers > 0) {
    report.json["outliers"] = outliers;
    report.values = tr("{0}; {1}", report.values, tr("{0:outlier|outliers}", outliers));
  }
  report.missing = column.count_missing();
  return report;
}

ColumnReport report_categories(const Column& column, const Rows& rows) {
  const auto counts = count_levels(column, rows, ColumnRole::input).counts;
  std::vector<std::string> levels;
  size_t missing = rows.size();
  for (const auto& [level, count] : counts) {
    levels.push_back(level);
    missing -= count;
  }
  std::ranges::stable_sort(levels, std::greater{},
                           [&](const auto& level) { return counts.at(level); });
  return {{{"distinct", levels.size()}}, quote_list(levels, 3), missing};
}

Text describe_type(const Column& column, ColumnType type) {
  if (type == ColumnType::text) return tr("free text");
  if (type == ColumnType::categorical) return tr("categorical");
  return column.has_dates() ? tr("dates") : tr("numeric");
}

void inspect_data(const Table& table, Console& console) {
  const Rows rows = all_rows(table.rows);
  const Rows distinct = distinct_rows(table);
  Json columns = Json::array();
  Grid grid{{"", console.say(tr("column")), console.say(tr("type")), console.say(tr("missing")),
             console.say(tr("values"))}};
  for (size_t c = 0; c < table.columns.size(); ++c) {
    const Column& column = table.columns[c];
    const bool text = column.is_categorical();
    ColumnReport report = text ? report_categories(column, rows) : report_numbers(table, c);
    const ColumnType type = is_free_text(column) ? ColumnType::text
                            : text               ? ColumnType::categorical
                                                 : ColumnType::numeric;
    Json entry{{"name", column.name()},
               {"type", column.has_dates() ? "date" : name_of(type)},
               {"missing", report.missing}};
    entry.update(report.json);
    if (const auto left_out =
            reason_to_leave_out(column, {[&]() -> const Rows& { return distinct; }, {}});
        left_out && type != ColumnType::text) {
      entry["left_out"] = console.say(left_out->reason);
      report.values = tr("not an input: {0}", left_out->reason);
    }
    columns.push_back(entry);
    grid.push_back({std::to_string(c + 1), shortened(column.name(), 30),
                    console.say(describe_type(column, type)), std::to_string(report.missing),
                    console.say(report.values)});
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
