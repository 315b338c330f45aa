#include <nlohmann/json.hpp>
#include <set>

#include "base/strings.h"
#include "course/demos/demos.h"
#include "course/parts.h"
#include "course/prose.h"
#include "explain/contributions/by_hand.h"
#include "explain/families/network.h"
#include "files/delimited.h"
#include "formats/model_file.h"
#include "sheet/check.h"
#include "sheet/editing.h"
#include "sheet/window.h"
#include "workflow/explain.h"
#include "workflow/train.h"

namespace workings {
namespace {

double read_strength(const JsonReader& node) {
  if (node.number() < 0) throw node.fault(tr("it cannot be negative"));
  return node.number();
}

double read_probability(const JsonReader& node) {
  if (node.number() < 0 || node.number() > 1) throw node.fault(tr("it must be from 0 to 1"));
  return node.number();
}

std::vector<std::string> one_or_more_texts(const JsonReader& node) {
  return node.is_list() ? node.texts() : std::vector{node.text()};
}

SheetStyle read_style(const JsonReader& lesson) {
  SheetStyle style;
  style.contributions = false;
  if (const auto flag = lesson.find("pytorch")) style.pytorch = flag->flag();
  if (const auto flag = lesson.find("answer")) style.answer = flag->flag();
  if (const auto flag = lesson.find("loss_after")) style.loss_after = flag->flag();
  if (const auto flag = lesson.find("sliding")) style.sliding = flag->flag();
  if (const auto flag = lesson.find("only_attention"))
    style.attention.only_attention = flag->flag();
  const auto words = lesson.find("words");
  for (const JsonReader& word : words ? words->items() : std::vector<JsonReader>{})
    style.attention.words.push_back(read_prose(word));
  if (const auto until = lesson.find("until")) style.until = until->choice<Until>();
  if (const auto gammas = lesson.find("gammas")) style.gammas = gammas->numbers();
  if (const auto decimals = lesson.find("round_prediction"))
    style.prediction_decimals = read_decimals(*decimals);
  return style;
}

Worksheet explain_input(const JsonReader& lesson, const Pipeline& pipeline,
                        Worksheet earlier = {}) {
  const Table input = typed_input(pipeline.schema, one_or_more_texts(lesson["input"]), "input");
  if (const auto flag = lesson.find("shapley"); flag && flag->flag())
    return shapley_sheet(pipeline, {pipeline.schema, input, match_columns(pipeline.schema, input)});
  RowRequest request{.table = input, .rows = all_rows(input.rows)};
  request.style = read_style(lesson);
  if (const auto label = lesson.find("label")) {
    request.labels = one_or_more_texts(*label);
    if (request.labels.size() != input.rows) throw label->fault(tr("each input needs one label"));
  }
  if (const auto flag = lesson.find("pretrain")) request.pretrain = flag->flag();
  if (const auto seed = lesson.find("seed")) request.seed = seed->count();
  if (const auto rate = lesson.find("lr")) request.update.rate = rate->number();
  if (const auto strength = lesson.find("l1")) request.update.l1 = read_strength(*strength);
  if (const auto strength = lesson.find("l2")) request.update.l2 = read_strength(*strength);
  if (const auto name = lesson.find("optimizer"))
    request.update.optimizer = name->choice<Optimizer>();
  if (const auto memory = lesson.find("memory")) {
    memory->allow_only({"velocity", "squares"});
    if (const auto rows = memory->find("velocity"))
      request.memory.velocity = read_optimizer_buffer(*rows, pipeline.model);
    if (const auto rows = memory->find("squares"))
      request.memory.squares = read_optimizer_buffer(*rows, pipeline.model);
  }
  Notes notes;
  return explain_row(pipeline, request, notes, std::move(earlier));
}

Worksheet read_metrics(const JsonReader& lesson) {
  constexpr size_t most_samples = 16;
  const std::vector<double> scores = lesson["scores"].numbers();
  const std::vector<std::string> labels = lesson["label"].texts();
  if (scores.size() > most_samples)
    throw lesson["scores"].fault(tr("it needs from 1 to {0} numbers", most_samples));
  const auto positives = static_cast<size_t>(std::ranges::count(labels, "1"));
  if (positives == 0 || positives >= scores.size() || labels.size() != scores.size() ||
      positives + static_cast<size_t>(std::ranges::count(labels, "0")) != labels.size())
    throw lesson["label"].fault(tr("it needs a 0 or a 1 for each score, and some of each"));
  for (const JsonReader& node : lesson["scores"].items()) read_probability(node);
  std::vector<ScoredSample> samples;
  for (size_t s = 0; s < scores.size(); ++s) samples.push_back({scores[s], labels[s] == "1"});
  return metrics_sheet(samples, read_probability(lesson["threshold"]));
}

Worksheet compute(const JsonReader& lesson, const std::optional<JsonReader>& data) {
  for (const char* key : {"scores", "threshold", "folds"}) {
    if (lesson.find(key) && lesson.find("model"))
      throw lesson.fault(tr("{0} cannot go with {1}", key, "model"));
  }
  if (lesson.find("scores")) return read_metrics(lesson);
  if (!data || lesson.find("model")) return explain_input(lesson, read_model(lesson["model"]));

  const Table table = read_typed_rows(data->texts(), "data", true);
  OptionValues options = read_option_values(lesson["options"]);
  if (const auto folds = lesson.find("folds")) return folds_sheet(table, options, folds->count());
  options.insert({{"holdout", "0"}, {"textbook", "true"}});
  Notes notes;
  const Pipeline pipeline = train({table, parse_options(options)}, notes).pipeline;
  const auto step = lesson.find("step");
  if (!step) return explain_input(lesson, pipeline);
  Worksheet sheet = explain_step(
      pipeline, {.table = table, .step = std::max<size_t>(1, step->count()), .and_the_rest = true},
      notes);
  if (!lesson.find("input")) return sheet;
  for (Grid& grid : sheet.grids) grid.id = "training_" + grid.id;
  const std::string first = sheet.grids[0].id;
  sheet = explain_input(lesson, pipeline, std::move(sheet));
  // Only some families add a prediction to an earlier sheet.
  if (!sheet.find(first)) throw lesson.fault(tr("{0} cannot go with {1}", "step", "input"));
  return sheet;
}

// Rounds every power of e as the table does, and prints the table under the first of them.
void add_exp_table(const JsonReader& table, Worksheet& sheet) {
  constexpr size_t longest_table = 16;
  table.allow_only({"at", "decimals"});
  const std::vector<double> at = table["at"].numbers();
  if (at.empty() || at.size() > longest_table)
    throw table["at"].fault(tr("it needs from 1 to {0} numbers", longest_table));
  const int decimals = read_decimals(table["decimals"]);
  std::optional<GridRef> first;
  for (size_t g = 0; g < sheet.grids.size(); ++g) {
    const std::optional<Formula>& formula = sheet.grids[g].cells[0].formula;
    if (!formula || formula->op != Op::exp) continue;
    sheet.round({g}, decimals);
    first = first.value_or(GridRef{g});
  }
  if (!first) throw table.fault(tr("no grid of this sheet holds powers of e"));
  const Axis lines{{0, 1}, 2, {"t", "exp(t)"}};
  const GridRef grid = sheet.add(
      {"exp_table", tr("look-up table"), lines, whole_axis(at.size()), Tint::grey},
      [&](size_t line, size_t c) {
        const Formula power(Op::round, {apply(Op::exp, at[c]), static_cast<double>(decimals)});
        return constant(line == 0 ? at[c] : sheet.evaluate(power).value);
      });
  sheet.sections[sheet.section_of({.grids = {*first}})].bands.push_back(
      {{.content = grid, .row_names = Side::left}});
}

// An echo that no step lists is added to the first step that needs it.
void add_echoes(Worksheet& sheet) {
  std::set<size_t> named;
  for (const Step& step : sheet.steps) {
    for (const GridRef grid : step.grids) named.insert(grid.index);
  }
  for (Step& step : sheet.steps) {
    for (const GridRef grid : std::exchange(step.grids, {})) {
      for (const Cell& cell : sheet[grid].cells) {
        for (const CellId operand : cell.operands()) {
          const Grid& source = sheet.grids[operand.grid];
          if (source.tint == Tint::echo && named.insert(operand.grid).second)
            step.grids.push_back({operand.grid, source.cols.size()});
        }
      }
      step.grids.push_back(grid);
    }
  }
}

// The formulas of the usual steps whose cells this one fills in; the last few, if they are many.
std::vector<Equation> usual_formulas(const Worksheet& sheet, const std::vector<Step>& usual,
                                     const Step& step) {
  constexpr ptrdiff_t most = 3;
  const std::vector<CellId> own = sheet.cells_filled_in(step);
  std::vector<Equation> formulas;
  for (const Step& other : usual) {
    const std::vector<CellId> cells = sheet.cells_filled_in(other);
    if (std::ranges::find_first_of(cells, own) == cells.end()) continue;
    for (const Equation& formula : other.formulas) {
      if (std::ranges::count(formulas, formula) == 0) formulas.push_back(formula);
    }
  }
  return {formulas.end() - std::min(most, std::ssize(formulas)), formulas.end()};
}

void replace_steps(const JsonReader& steps, Worksheet& sheet) {
  const std::vector<Step> usual = std::exchange(sheet.steps, {});
  for (const JsonReader& node : steps.items()) {
    node.allow_only({"title", "caption", "grids", "formulas", "example"});
    Step step{read_prose(node["title"])};
    step.caption = read_prose(node["caption"]);
    for (const JsonReader& id : node["grids"].items())
      step.grids.push_back(require_grid(sheet, id.text(), id));
    const auto formulas = node.find("formulas");
    step.formulas = formulas ? read_formulas(*formulas) : usual_formulas(sheet, usual, step);
    if (const auto example = node.find("example")) {
      example->allow_only({"grid", "row", "column"});
      step.example = require_cell(sheet, *example);
      if (std::ranges::count(sheet.cells_filled_in(step), *step.example) == 0)
        throw example->fault(tr("this step does not work that cell out"));
    }
    sheet.steps.push_back(step);
  }
  std::set<size_t> shown;
  for (const Step& step : sheet.steps) shown.insert(sheet.section_of(step));
  // A figure has no grid by which a step could name it.
  std::ranges::copy_if(usual, std::back_inserter(sheet.steps), [&](const Step& step) {
    return step.grids.empty() && !shown.contains(sheet.section_of(step));
  });
  add_echoes(sheet);
  try {
    check_steps(sheet);
  } catch (const Error& error) {
    throw steps.fault(error.message());
  }
}

// Adds the table to the steps that use it, since text output prints only the grids of steps.
void point_at_exp_table(Worksheet& sheet) {
  const auto table = sheet.find("exp_table");
  for (Step& step : sheet.steps) {
    const auto needs_it = [&](GridRef grid) {
      const std::optional<Formula>& formula = sheet[grid].cells[0].formula;
      return formula && formula->op == Op::round && formula->operands[0].op == Op::exp;
    };
    if (table && std::ranges::any_of(step.grids, needs_it))
      step.grids.insert(step.grids.begin(), *table);
  }
}

}  // namespace

GridRef require_grid(const Worksheet& sheet, const std::string& id, const JsonReader& place) {
  if (const auto grid = sheet.find(id)) return *grid;
  std::vector<std::string> ids;
  for (const Grid& known : sheet.grids) ids.push_back(known.id);
  throw place.fault(tr("{0} is not one of {1}", quote(id), join(ids, ", ")));
}

CellId require_cell(const Worksheet& sheet, const JsonReader& node) {
  const GridRef grid = require_grid(sheet, node["grid"].text(), node["grid"]);
  const auto place = [&](const char* key) { return node.find(key) ? node[key].count() - 1 : 0; };
  if (place("row") >= sheet[grid].rows.size() || place("column") >= grid.cols)
    throw node.fault(tr("the grid has no such cell"));
  return grid(place("row"), place("column")).cell;
}

int read_decimals(const JsonReader& node) {
  return static_cast<int>(std::min<size_t>(node.count(), 9));
}

std::vector<Equation> read_formulas(const JsonReader& list) {
  std::vector<Equation> formulas;
  for (const JsonReader& node : list.items()) {
    if (node.is_object()) {
      node.allow_only({"text"});
      formulas.emplace_back(nullptr, node["text"].text());
      continue;
    }
    if (find_equation(node.text()) == nullptr) {
      std::vector<std::string> names;
      for (const TypesetEquation& known : typeset_equations()) names.emplace_back(known.name);
      throw node.fault(tr("{0} is not one of {1}", quote(node.text()), join(names, ", ")));
    }
    formulas.emplace_back(node.text());
  }
  return formulas;
}

OptionValues read_option_values(const JsonReader& options) {
  OptionValues values;
  for (const std::string& name : options.keys()) values[name] = options[name].text();
  return values;
}

Worksheet computed_part(const JsonReader& part, const std::optional<JsonReader>& data) {
  Worksheet sheet = compute(part, data);
  if (const auto table = part.find("exp_table")) add_exp_table(*table, sheet);
  if (const auto round = part.find("round")) {
    for (const std::string& id : round->keys())
      sheet.round(require_grid(sheet, id, *round), read_decimals((*round)[id]));
  }
  if (const auto symbols = part.find("symbols")) {
    for (const std::string& id : symbols->keys())
      sheet.grids[require_grid(sheet, id, *symbols).index].symbol = read_prose((*symbols)[id]);
  }
  const auto bypassed = part.find("bypass");
  for (const JsonReader& id : bypassed ? bypassed->items() : std::vector<JsonReader>{}) {
    if (!bypass_grid(sheet, require_grid(sheet, id.text(), id)))
      throw id.fault(tr("this grid does more than pass numbers on"));
  }
  for (const auto& [key, change] : {std::pair{"give", &reveal_grid}, {"omit", &remove_grid}}) {
    const auto ids = part.find(key);
    for (const JsonReader& id : ids ? ids->items() : std::vector<JsonReader>{})
      change(sheet, require_grid(sheet, id.text(), id));
  }
  if (const auto steps = part.find("steps")) replace_steps(*steps, sheet);
  if (sheet.steps.empty()) throw part.fault(tr("nothing is left to show"));
  point_at_exp_table(sheet);
  return sheet;
}

}  // namespace workings
