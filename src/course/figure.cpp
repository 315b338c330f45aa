#include "course/demos/demos.h"
#include "course/parts.h"
#include "course/prose.h"
#include "files/delimited.h"

namespace workings {
namespace {

enum class Demo { boundary, loss, gradients, penalties, activations, descent, table };
constexpr auto names_of(Demo) {
  return name_list("boundary", "loss", "gradients", "penalties", "activations", "descent", "table");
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

std::vector<Band> read_descent(const JsonReader& figure) {
  constexpr size_t most_steps = 2000;
  const std::vector<double> start = figure["start"].numbers();
  if (start.size() != 2 || std::abs(start[0]) > 4 || std::abs(start[1]) > 2.5)
    throw figure["start"].fault(tr("it needs two numbers, within ±4 and ±2.5"));
  return descent_demo(figure["terrain"].choice<Terrain>(), {start[0], start[1]},
                      std::min(figure["length"].count(), most_steps), read_runs(figure));
}

// The first column heads the rows. If its first cell is empty, the first row heads the columns.
std::vector<Band> read_text_table(const JsonReader& rows) {
  std::vector<Band> bands;
  for (const JsonReader& row : some_items(rows)) {
    Band& band = bands.emplace_back();
    const std::vector<JsonReader> cells = some_items(row);
    const bool heads = bands.size() == 1 && read_prose(cells[0]).in(Language::en).empty();
    for (const JsonReader& cell : cells) {
      const Label label{{read_prose(cell)},
                        heads || band.empty() ? TextRole::label : TextRole::prose};
      band.push_back(
          {.content = label, .spacing = Spacing::apart, .lane = std::to_string(band.size())});
    }
  }
  return bands;
}

std::vector<Band> draw_figure(const JsonReader& figure, const std::optional<JsonReader>& data) {
  const auto table = [&] {
    return read_typed_rows((data ? *data : figure["data"]).texts(), "data", true);
  };
  switch (figure["show"].choice<Demo>()) {
    case Demo::boundary: return boundary_demo(table(), read_runs(figure));
    case Demo::loss: return loss_demo(table(), read_runs(figure));
    case Demo::gradients: return gradient_demo(table(), read_runs(figure));
    case Demo::penalties:
      some_items(figure["strengths"]);  // throws for too few or too many
      return penalty_demo(table(), figure["strengths"].numbers());
    case Demo::descent: return read_descent(figure);
    case Demo::table: return read_text_table(figure["rows"]);
    case Demo::activations: break;
  }
  std::vector<Activation> activations;
  for (const JsonReader& name : some_items(figure["activations"]))
    activations.push_back(name.choice<Activation>());
  return activation_demo(activations);
}

}  // namespace

Worksheet figure_part(const JsonReader& part, const std::optional<JsonReader>& data) {
  part.allow_only({"show", "title", "caption", "data", "options", "runs", "strengths",
                   "activations", "terrain", "start", "length", "rows"});
  const Text title = read_prose(part, "title");
  const Text caption = read_prose(part, "caption");
  Worksheet sheet;
  sheet.sections.push_back({title, draw_figure(part, data)});
  sheet.steps.push_back({title, caption, {}, 0});
  return sheet;
}

}  // namespace workings
