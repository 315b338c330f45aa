#include "base/strings.h"
#include "course/demos/demos.h"
#include "course/parts.h"
#include "course/prose.h"
#include "files/delimited.h"

namespace workings {
namespace {

enum class Demo {
  boundary,
  loss,
  gradients,
  penalties,
  activations,
  losses,
  descent,
  line_fit,
  validation_curve,
  resamples,
  feed_forward,
  table
};
constexpr auto names_of(Demo) {
  return name_list("boundary", "loss", "gradients", "penalties", "activations", "losses", "descent",
                   "line_fit", "validation_curve", "resamples", "feed_forward", "table");
}

std::vector<JsonReader> some_items(const JsonReader& list) {
  constexpr size_t most = 24;
  std::vector<JsonReader> items = list.items();
  if (items.empty() || items.size() > most)
    throw list.fault(tr("it needs from 1 to {0} items", most));
  return items;
}

// A run's options override the figure's.
DemoRuns read_runs(const JsonReader& figure) {
  DemoRuns runs;
  for (const JsonReader& run : some_items(figure["runs"])) {
    run.allow_only({"name", "options"});
    OptionValues options = read_option_values(run["options"]);
    if (const auto shared = figure.find("options")) options.merge(read_option_values(*shared));
    runs.push_back({read_prose(run["name"]), options});
  }
  return runs;
}

OptionSweep read_sweep(const JsonReader& node) {
  node.allow_only({"option", "name", "values", "start"});
  OptionSweep sweep{node["option"].text(), read_prose(node["name"])};
  for (const JsonReader& value : some_items(node["values"])) sweep.values.push_back(value.text());
  if (const auto start = node.find("start")) {
    sweep.first_shown = std::ranges::find(sweep.values, start->text()) - sweep.values.begin();
    if (sweep.first_shown == sweep.values.size())
      throw start->fault(
          tr("{0} is not one of {1}", quote(start->text()), join(sweep.values, ", ")));
  }
  return sweep;
}

size_t read_length(const JsonReader& figure) {
  constexpr size_t most_steps = 2000;
  return std::min(figure["length"].count(), most_steps);
}

Section read_descent(const JsonReader& figure) {
  const std::vector<double> start = figure["start"].numbers();
  if (start.size() != 2 || std::abs(start[0]) > 4 || std::abs(start[1]) > 2.5)
    throw figure["start"].fault(tr("it needs two numbers, within ±4 and ±2.5"));
  return descent_demo(figure["terrain"].choice<Terrain>(), {start[0], start[1]},
                      read_length(figure), read_runs(figure));
}

Section read_line_fit(const JsonReader& figure, const Table& table) {
  const std::vector<double> start = figure["start"].numbers();
  if (start.size() != 2)
    throw figure["start"].fault(tr("it needs two numbers: the weight and the bias"));
  return line_fit_demo(table, {start[0], start[1]}, read_length(figure), read_runs(figure));
}

// The rows of the data are dealt out in turn.
Section read_resamples(const JsonReader& figure, const JsonReader& data) {
  const std::vector<std::string> lines = data.texts();
  const size_t count = figure["sets"].count();
  if (count < 2 || 2 * count >= lines.size())
    throw figure["sets"].fault(tr("it needs two sets or more, each of two rows or more"));
  std::vector<Table> sets;
  for (size_t set = 0; set < count; ++set) {
    std::vector<std::string> own{lines[0]};
    for (size_t line = 1 + set; line < lines.size(); line += count) own.push_back(lines[line]);
    sets.push_back(read_typed_rows(own, "data", true));
  }
  return resamples_demo(sets, read_typed_rows(figure["truth"].texts(), "truth", true),
                        read_option_values(figure["options"]), read_sweep(figure["slider"]));
}

Section read_text_table(const JsonReader& rows) {
  Section section;
  for (const JsonReader& row : some_items(rows)) {
    section.table.emplace_back();
    for (const JsonReader& cell : some_items(row)) section.table.back().push_back(read_prose(cell));
  }
  return section;
}

template <class Enum>
std::vector<Enum> read_choices(const JsonReader& list) {
  std::vector<Enum> choices;
  for (const JsonReader& name : some_items(list)) choices.push_back(name.choice<Enum>());
  return choices;
}

Section draw_figure(const JsonReader& figure, const std::optional<JsonReader>& data) {
  const auto rows = [&] { return data ? *data : figure["data"]; };
  const auto table = [&] { return read_typed_rows(rows().texts(), "data", true); };
  switch (figure["show"].choice<Demo>()) {
    case Demo::boundary: {
      const auto slider = figure.find("slider");
      const OptionSweep sweep = slider ? read_sweep(*slider) : OptionSweep{};
      return boundary_demo(table(), read_runs(figure), sweep);
    }
    case Demo::loss: return loss_demo(table(), read_runs(figure));
    case Demo::gradients: return gradient_demo(table(), read_runs(figure));
    case Demo::penalties:
      some_items(figure["strengths"]);  // throws for too few or too many
      return penalty_demo(table(), figure["strengths"].numbers());
    case Demo::activations: return activation_demo(read_choices<Activation>(figure["activations"]));
    case Demo::losses: return loss_function_demo(read_choices<Loss>(figure["losses"]));
    case Demo::descent: return read_descent(figure);
    case Demo::line_fit: return read_line_fit(figure, table());
    case Demo::validation_curve:
      return validation_curve_demo(table(), read_option_values(figure["options"]),
                                   read_sweep(figure["slider"]));
    case Demo::resamples: return read_resamples(figure, rows());
    case Demo::feed_forward: return feed_forward_demo(table(), read_runs(figure));
    case Demo::table: break;
  }
  return read_text_table(figure["rows"]);
}

}  // namespace

Worksheet figure_part(const JsonReader& part, const std::optional<JsonReader>& data) {
  part.allow_only({"show", "title", "caption", "data", "options", "runs", "strengths",
                   "activations", "terrain", "start", "length", "rows", "formulas", "slider",
                   "losses", "sets", "truth"});
  const Text title = read_prose(part, "title");
  const Text caption = read_prose(part, "caption");
  Worksheet sheet;
  sheet.sections.emplace_back(draw_figure(part, data)).title = title;
  sheet.steps.push_back({.title = title, .caption = caption, .section = 0});
  if (const auto formulas = part.find("formulas"))
    sheet.steps[0].formulas = read_formulas(*formulas);
  return sheet;
}

}  // namespace workings
