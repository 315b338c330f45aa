#include "course/lesson.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/files.h"
#include "base/strings.h"
#include "course/misconceptions.h"
#include "course/parts.h"
#include "course/prose.h"
#include "sheet/editing.h"

namespace workings {

std::span<const EmbeddedFile> lesson_files();
std::span<const EmbeddedFile> exercise_files();
std::span<const EmbeddedFile> glossary_files();

namespace {

std::span<const EmbeddedFile> embedded_files(Catalogue catalogue) {
  return catalogue == Catalogue::lessons ? lesson_files() : exercise_files();
}

void allow_computation_and(const JsonReader& node, std::vector<std::string_view> keys) {
  keys.insert(keys.end(), computation_keys.begin(), computation_keys.end());
  node.allow_only(keys);
}

Worksheet read_part(const JsonReader& part, std::optional<JsonReader> data) {
  if (const auto own = part.find("data")) data = own;
  if (part.find("show")) {
    try {
      return figure_part(part, data);
    } catch (const Error& error) {
      // What training says does not name the figure.
      const std::string place = part.fault("").what();
      if (std::string_view(error.what()).starts_with(place.substr(0, place.find(": ")))) throw;
      throw part.fault(error.message());
    }
  }
  allow_computation_and(part, {"title"});
  Worksheet sheet = computed_part(part, data);
  if (const auto title = part.find("title")) sheet.sections[0].title = read_prose(*title);
  return sheet;
}

std::map<std::string, Text> read_names(const JsonReader& node) {
  std::map<std::string, Text> names;
  for (const std::string& name : node.keys()) names[name] = read_prose(node[name]);
  return names;
}

JsonReader glossary_file() {
  static const Json document = parse_json(glossary_files()[0].content, "glossary");
  return {document, "glossary"};
}

// An entry of its own, or the key of one in the glossary.
GlossaryTerm read_term(const JsonReader& node) {
  const JsonReader entry = node.is_text() ? glossary_file().find(node.text()).value_or(node) : node;
  if (entry.is_text()) throw node.fault(tr("the glossary has no term {0}", quote(node.text())));
  entry.allow_only({"term", "definition"});
  return {read_prose(entry["term"]), read_prose(entry["definition"])};
}

void look_at(Step& step, GridRef grid, const Worksheet& sheet) {
  step.focus = grid;
  step.section = sheet.section_of({.grids = {grid}});
}

Step read_try(const JsonReader& node, const Worksheet& sheet) {
  node.allow_only({"caption", "set", "at"});
  Step step{tr("Try it"), read_prose(node["caption"])};
  for (const JsonReader& edit : node["set"].items()) {
    edit.allow_only({"grid", "row", "column", "value"});
    const CellId id = require_cell(sheet, edit);
    if (sheet[id].origin != Origin::given || sheet[id].choices)
      throw edit.fault(tr("only a given number can be changed"));
    step.edits[id] = edit["value"].number();
    if (!step.focus) look_at(step, {id.grid}, sheet);
  }
  if (const auto at = node.find("at")) look_at(step, require_grid(sheet, at->text(), *at), sheet);
  if (step.edits.empty()) throw node["set"].fault(tr("there is nothing to change"));
  return step;
}

void read_marks(const JsonReader& marks, Worksheet& sheet) {
  for (const std::string& id : marks.keys()) {
    const GridRef grid = require_grid(sheet, id, marks);
    if (!(marks[id].number() > 0)) throw marks[id].fault(tr("it must be above 0"));
    if (std::ranges::none_of(sheet[grid].cells, &Cell::is_question))
      throw marks[id].fault(tr("this grid has nothing to work out"));
    for (Step& step : sheet.steps) {
      if (std::ranges::count(step.grids, grid.index, &GridRef::index) > 0)
        step.marks = marks[id].number();
    }
  }
}

}  // namespace

std::vector<GlossaryTerm> glossary() {
  std::vector<GlossaryTerm> terms;
  for (const std::string& key : glossary_file().keys())
    terms.push_back(read_term(glossary_file()[key]));
  return terms;
}

Text LessonFile::title() const { return read_prose(reader()["title"]); }

std::vector<LessonFile> built_in(Catalogue catalogue) {
  std::vector<LessonFile> files;
  for (const EmbeddedFile& file : embedded_files(catalogue))
    files.push_back(open_lesson(catalogue, std::string(file.name.substr(0, file.name.rfind('.')))));
  std::ranges::sort(files, {},
                    [](const LessonFile& file) { return file.reader()["order"].count(); });
  return files;
}

LessonFile open_lesson(Catalogue catalogue, const std::string& name_or_path) {
  if (extension_of(name_or_path) == ".json")
    return {name_or_path, parse_json(read_file(name_or_path), name_or_path)};
  const std::string_view text = content_of(embedded_files(catalogue), name_or_path + ".json");
  if (!text.empty()) return {name_or_path, parse_json(text, name_or_path)};
  std::vector<std::string> names;
  for (const LessonFile& file : built_in(catalogue)) names.push_back(file.name);
  const Text unknown = catalogue == Catalogue::lessons
                           ? tr("there is no lesson {0}", quote(name_or_path))
                           : tr("there is no exercise {0}", quote(name_or_path));
  throw UsageError(tr("{0}. Name a .json file, or one of {1}", unknown, join(names, ", ")));
}

void require_known_version(const JsonReader& document) {
  if (const size_t version = document["format_version"].count(); version > lesson_format_version) {
    throw document.fault(
        tr("the lesson has format version {0}, and this Workings reads up to {1}; upgrade it",
           version, lesson_format_version));
  }
}

Worksheet work_out(const JsonReader& lesson) {
  require_known_version(lesson);
  if (const auto draw = lesson.find("draw"))
    throw draw->fault(tr("a file with numbers to draw is for 'workings exercise'"));
  allow_computation_and(
      lesson, {"format_version", "order", "title", "summary", "names", "parts", "conclusion",
               "conclusion_at", "opening", "chapter", "terms", "try", "marks", "playground"});
  const auto parts = lesson.find("parts");
  Worksheet sheet;
  const auto append_parts = [&](const std::string& key, const std::string& prefix) {
    const auto list = lesson.find(key);
    for (size_t number = 1;
         const JsonReader& part : list ? list->items() : std::vector<JsonReader>{})
      append(sheet, read_part(part, lesson.find("data")), prefix + std::to_string(number++) + "_");
  };
  append_parts("opening", "opening");
  const size_t own_section = sheet.sections.size();
  if (!parts || lesson.find("input") || lesson.find("step") || lesson.find("scores") ||
      lesson.find("folds"))
    append(sheet, computed_part(lesson, lesson.find("data")), "");
  append_parts("parts", "part");
  if (sheet.steps.empty()) throw lesson.fault(tr("nothing is left to show"));
  if (const auto names = lesson.find("names")) rename(sheet, read_names(*names));
  sheet.title = read_prose(lesson["title"]);
  sheet.summary = read_prose(lesson, "summary");
  if (const auto marks = lesson.find("marks")) read_marks(*marks, sheet);
  sheet.misconceptions = misconceptions_of(sheet);
  const auto terms = lesson.find("terms");
  for (const JsonReader& term : terms ? terms->items() : std::vector<JsonReader>{})
    sheet.terms.push_back(read_term(term));
  if (const auto edit = lesson.find("try")) sheet.steps.push_back(read_try(*edit, sheet));
  if (const auto conclusion = lesson.find("conclusion")) {
    Step step{tr("What to remember"), read_prose(*conclusion)};
    step.section = parts ? sheet.sections.size() - 1 : own_section;
    if (const auto at = lesson.find("conclusion_at"))
      look_at(step, require_grid(sheet, at->text(), *at), sheet);
    sheet.steps.push_back(step);
  }
  return sheet;
}

}  // namespace workings
