// A sheet and its layout as JSON, for the player in web/.
#include <map>
#include <nlohmann/json.hpp>

#include "render/page.h"
#include "render/render.h"
#include "sheet/editing.h"
#include "sheet/narration.h"

namespace workings {

namespace {

Json player_words() {
  const std::map<std::string, Text> all{
      {"play", tr("Play")},
      {"pause", tr("Pause")},
      {"previous", tr("Previous step")},
      {"next", tr("Next step")},
      {"previousCell", tr("Previous cell")},
      {"nextCell", tr("Next cell")},
      {"speed", tr("Speed")},
      {"steps", tr("Steps")},
      {"zoom", tr("Fit the whole width")},
      {"edit", tr("Edit the numbers")},
      {"done", tr("Finish editing")},
      {"reset", tr("Undo all edits")},
      {"editing", tr("Change any number that has a purple corner, and all that depends on it is "
                     "computed again.")},
      {"readOnly", tr("This sheet shows only a part of the numbers, so it cannot be edited.")},
      {"keys", tr("Space plays, ← → change the step, and ↑ ↓ the cell. Point at a cell to see "
                  "where it came from.")},
      {"given", tr("given")},
      {"constant", tr("constant")},
      {"recorded", tr("computed by the engine")},
      {"derived", tr("worked out from the cells before it")},
      {"outside", tr("from numbers that the sheet leaves out")},
      {"edited", tr("changed by your edit")},
      {"computed", tr("computed")},
      {"trainable", tr("trainable")},
      {"stale", tr("out of date: after your edit, this sheet cannot work it out")},
      {"missing", tr("missing")},
      {"isMissing", tr("the cell is missing")},
      {"since", tr("{0}, since {1}", "{0}", "{1}")},
      {"notNumber", tr("Type a number, such as −1.5.")},
      {"tryIt", tr("Make this change")},
      {"terms", tr("Terms")},
      {"animate", tr("Animate")},
      {"student", tr("Your name")},
      {"startAgain", tr("Clear")},
      {"confirmStartAgain", tr("Remove all these answers from this browser?")},
      {"handIn", tr("Save my answers")},
      {"needsName", tr("Type your name first.")},
      {"answered", tr("Answered: {0} of {1}. Your answers are kept in this browser. When you have "
                      "finished, save them and hand in that file.",
                      "{0}", "{1}")},
      {"notKept", tr("Answered: {0} of {1}. This browser cannot keep your answers, so save them "
                     "before you close the page.",
                     "{0}", "{1}")},
      {"index", tr("All lessons")},
      {"nextLesson", tr("Next lesson")},
      {"playground", tr("Try it in the playground")},
      {"parts", tr("Open a member")},
      {"whole", tr("Back to the ensemble")},
      {"quiz", tr("Quiz me")},
      {"endQuiz", tr("End the quiz")},
      {"quizKeys", tr("Type in the empty cells; Enter goes to the next. You may round to one "
                      "decimal (0.04 stays 0.04), or type a fraction.")},
      {"score", tr("Marks: {0} of {1}", "{0}", "{1}")},
      {"firstWrong", tr("The first wrong cell: {0}", "{0}")},
      {"allRight", tr("Every cell is right.")},
      {"right", tr("Right.")},
      {"follows", tr("This follows correctly from an earlier mistake, so it earns its mark.")},
      {"wrong", tr("Not right: work it out again from the highlighted cells.")},
  };
  Json json;
  for (const auto& [key, text] : all) json[key] = words(text);
  return json;
}

Json axis_json(const Axis& axis) {
  return {{"shown", axis.shown}, {"total", axis.total}, {"names", words(axis.names)}};
}

class PlayerData {
 public:
  explicit PlayerData(const Worksheet& sheet) : sheet_(sheet) {
    for (const Grid& grid : sheet.grids)
      first_cells_.push_back(first_cells_.back() + grid.cells.size());
  }

  Json write(Language language) {
    Json data{{"language", name_of(language)},    {"words", player_words()},
              {"title", words(sheet_.title)},     {"summary", words(sheet_.summary)},
              {"complete", sheet_.is_complete()}, {"choices", Json::array()},
              {"handout", has_blanks(sheet_)},    {"grids", Json::array()}};
    for (const Grid& grid : sheet_.grids) data["grids"].push_back(grid_json(grid));
    for (const Choices& choices : choices_) data["choices"].push_back(words(*choices));
    for (const Section& section : sheet_.sections)
      data["sections"].push_back(section_json(section));
    for (const Step& step : sheet_.steps) data["steps"].push_back(step_json(step));
    for (const auto& [name, definition] : sheet_.terms)
      data["terms"].push_back(words(std::vector{name, definition}));
    for (const auto& [id, feedback, formulas] : sheet_.misconceptions) {
      Json& own = data["misconceptions"].emplace_back(Json{{"feedback", words(feedback)}});
      for (const auto& [cell, formula] : formulas)
        own["formulas"].push_back(Json::array({number_of(cell), formula_json(formula)}));
    }
    for (size_t p = 0; p < sheet_.parts.size() && !has_blanks(sheet_); ++p)
      data["parts"].push_back(PlayerData(sheet_.parts[p]).write(language));
    return data;
  }

 private:
  size_t number_of(CellId cell) const { return first_cells_[cell.grid] + cell.index; }

  Json formula_json(const Formula& formula) const {
    if (formula.op == Op::number) return formula.number;
    if (formula.op == Op::cell) return {{"cell", number_of(formula.cell)}};
    Json json = Json::array({name_of(formula.op)});
    for (const Formula& operand : formula.operands) json.push_back(formula_json(operand));
    return json;
  }

  Json step_json(const Step& step) const {
    Json json{{"title", words(step.title)},
              {"caption", words(step.caption)},
              {"grids", Json::array()},
              {"formulas", Json::array()},
              {"section", sheet_.section_of(step)}};
    for (const GridRef grid : step.grids) json["grids"].push_back(grid.index);
    for (const auto& [typeset, line] : step.formulas)
      json["formulas"].push_back(
          {{"line", line}, {"mathml", typeset != nullptr ? typeset->mathml : ""}});
    for (const auto& [cell, value] : step.edits) json["edits"].push_back({number_of(cell), value});
    if (const auto cell = best_example(sheet_, step)) json["example"] = number_of(*cell);
    if (step.focus) json["focus"] = step.focus->index;
    if (step.marks) json["marks"] = *step.marks;
    return json;
  }

  Json cell_json(const Cell& cell) {
    Json json{{"origin", name_of(cell.origin)}, {"value", cell.value}};
    if (cell.formula) json["formula"] = formula_json(*cell.formula);
    if (cell.is_wrong) json["isWrong"] = true;
    if (cell.choices) {
      if (choices_.empty() || choices_.back() != cell.choices) choices_.push_back(cell.choices);
      json["choices"] = choices_.size() - 1;
    }
    return json;
  }

  Json grid_json(const Grid& grid) {
    Json json{{"id", grid.id},
              {"symbol", words(grid.symbol)},
              {"note", words(grid.note)},
              {"rows", axis_json(grid.rows)},
              {"cols", axis_json(grid.cols)},
              {"tint", name_of(grid.tint)},
              {"outlined", grid.outlined}};
    if (grid.expires_on_edit) json["expiresOnEdit"] = true;
    if (grid.is_picture) json["isPicture"] = true;
    for (const Cell& cell : grid.cells) json["cells"].push_back(cell_json(cell));
    return json;
  }

  Json section_json(const Section& section) const {
    const Page page = lay_out(sheet_, section);
    Json json{{"title", words(section.title)}, {"width", page.width},    {"height", page.height},
              {"grids", Json::array()},        {"texts", Json::array()}, {"plots", Json::array()}};
    if (page.divider) json["divider"] = *page.divider;
    for (const PlacedGrid& grid : page.grids) {
      json["grids"].push_back({{"grid", grid.grid.index}, {"box", box_json(grid.box)}});
    }
    if (!section.slider.stops.empty())
      json["slider"] = {{"stops", words(section.slider.stops)},
                        {"firstShown", section.slider.first_shown}};
    for (const std::vector<Text>& row : section.table) json["table"].push_back(words(row));
    for (const PlacedText& text : page.texts) {
      // The page draws a plot's title with the plot, and breaks a table's lines to fit the screen.
      if (text.role == TextRole::title || !section.table.empty()) continue;
      json["texts"].push_back({{"text", words(text.text)},
                               {"box", box_json(text.box)},
                               {"look", name_of(text.role) + " " + name_of(text.align)}});
    }
    for (const PlacedPlot& plot : page.plots)
      json["plots"].push_back(plot_json(*plot.plot, plot.box,
                                        [this](const Formula& own) { return formula_json(own); }));
    return json;
  }

  const Worksheet& sheet_;
  std::vector<size_t> first_cells_{0};  // cells are numbered through all the grids
  std::vector<Choices> choices_;
};

}  // namespace

Json player_data(const Worksheet& sheet, Language language) {
  return PlayerData(sheet).write(language);
}

std::string sheet_html(const Worksheet& sheet, Language language, const SiteLinks& links) {
  Json data = player_data(sheet, language);
  data["links"] = {{"index", links.index}, {"next", links.next}, {"playground", links.playground}};
  return with_data(empty_page("player"), data);
}

std::string homework_html(const Worksheet& blank, Language language, const std::string& metadata) {
  Json data = player_data(sealed(blank), language);
  data["assignment"] = metadata;
  return with_data(empty_page("player"), data);
}

}  // namespace workings
