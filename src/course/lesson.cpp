#include "course/lesson.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/files.h"
#include "base/strings.h"
#include "data/delimited.h"
#include "explain/explain.h"
#include "formats/model_file.h"
#include "pipeline/train.h"
#include "sheet/check.h"

namespace workings {

std::span<const EmbeddedFile> lesson_files();

namespace {

// Plain text, or {"en": …, "zh": …}.
Text read_prose(const JsonReader& node) {
  if (node.is_text()) return node.text();
  return Text::in_each([&](Language language) { return node[name_of(language)].text(); });
}

SheetStyle read_style(const JsonReader& lesson) {
  SheetStyle style;
  if (const auto flag = lesson.find("pytorch")) style.pytorch = flag->flag();
  if (const auto flag = lesson.find("answer")) style.answer = flag->flag();
  if (const auto until = lesson.find("until")) style.until = until->choice<Until>();
  if (const auto gammas = lesson.find("gammas")) style.gammas = gammas->numbers();
  if (const auto decimals = lesson.find("round_prediction"))
    style.prediction_decimals = std::min<size_t>(decimals->count(), 9);
  return style;
}

Worksheet explain_input(const JsonReader& lesson, const Pipeline& pipeline,
                        Worksheet earlier = {}) {
  const JsonReader typed = lesson["input"];
  const Table input = typed_input(
      pipeline.schema, typed.is_text() ? std::vector{typed.text()} : typed.texts(), "input");
  RowRequest request{.table = input, .rows = all_rows(input.rows), .style = read_style(lesson)};
  if (const auto label = lesson.find("label")) {
    request.labels = label->is_text() ? std::vector{label->text()} : label->texts();
    if (request.labels.size() != input.rows) throw label->fault(tr("each input needs one label"));
  }
  if (const auto flag = lesson.find("pretrain")) request.pretrain = flag->flag();
  if (const auto seed = lesson.find("seed")) request.seed = seed->count();
  if (const auto rate = lesson.find("lr")) request.update.rate = rate->number();
  Notes notes;
  return explain_row(pipeline, request, notes, std::move(earlier));
}

Worksheet compute(const JsonReader& lesson) {
  const auto data = lesson.find("data");
  if (!data) return explain_input(lesson, read_model(lesson["model"]));

  const Table table = read_typed_rows(data->texts(), "data", true);
  OptionValues options;
  for (const std::string& name : lesson["options"].keys())
    options[name] = lesson["options"][name].text();
  options.emplace("holdout", "0");
  Notes notes;
  const Pipeline pipeline = train({table, parse_options(options)}, notes).pipeline;
  const auto step = lesson.find("step");
  if (!step) return explain_input(lesson, pipeline);
  Worksheet sheet = explain_step(
      pipeline, {.table = table, .step = std::max<size_t>(1, step->count()), .and_the_rest = true},
      notes);
  if (!lesson.find("input")) return sheet;
  if (pipeline.kind != ModelKind::svm && !has_trees(pipeline.kind))
    throw lesson.fault(tr("{0} cannot go with {1}", "step", "input"));
  for (Grid& grid : sheet.grids) grid.id = "training_" + grid.id;
  return explain_input(lesson, pipeline, std::move(sheet));
}

Step read_step(const JsonReader& node, const Worksheet& sheet) {
  node.allow_only({"title", "caption", "grids"});
  Step step{read_prose(node["title"]), read_prose(node["caption"])};
  for (const JsonReader& id : node["grids"].items()) {
    const auto grid = sheet.find(id.text());
    if (!grid) {
      std::vector<std::string> ids;
      for (const Grid& known : sheet.grids) ids.push_back(known.id);
      throw id.fault(tr("{0} is not one of {1}", quote(id.text()), join(ids, ", ")));
    }
    step.grids.push_back(*grid);
  }
  return step;
}

void replace_steps(const JsonReader& steps, Worksheet& sheet) {
  sheet.steps.clear();
  for (const JsonReader& step : steps.items()) sheet.steps.push_back(read_step(step, sheet));
  try {
    check_steps(sheet);
  } catch (const Error& error) {
    throw steps.fault(error.message());
  }
}

Worksheet read_lesson(std::string_view text, const std::string& file) {
  const Json document = parse_json(text, file);
  const JsonReader lesson(document, file);
  if (const size_t version = lesson["format_version"].count(); version > lesson_format_version) {
    throw lesson.fault(
        tr("the lesson has format version {0}, and this Workings reads up to {1}; upgrade it",
           version, lesson_format_version));
  }
  lesson.allow_only({"format_version", "order",
                     "title",          "summary",
                     "model",          "input",
                     "label",          "lr",
                     "data",           "options",
                     "step",           "answer",
                     "gammas",         "round_prediction",
                     "pytorch",        "until",
                     "pretrain",       "seed",
                     "steps",          "conclusion"});
  Worksheet sheet = compute(lesson);
  sheet.title = read_prose(lesson["title"]);
  if (const auto summary = lesson.find("summary")) sheet.summary = read_prose(*summary);
  if (const auto steps = lesson.find("steps")) replace_steps(*steps, sheet);
  if (const auto conclusion = lesson.find("conclusion")) {
    sheet.steps.push_back({tr("What to remember"), read_prose(*conclusion), {}, 0});
  }
  return sheet;
}

}  // namespace

std::vector<LessonEntry> built_in_lessons() {
  std::multimap<size_t, LessonEntry> by_order;
  for (const EmbeddedFile& file : lesson_files()) {
    const std::string name(file.name.substr(0, file.name.rfind('.')));
    const Json document = parse_json(file.content, name);
    const JsonReader lesson(document, name);
    by_order.emplace(lesson["order"].count(), LessonEntry{name, read_prose(lesson["title"])});
  }
  std::vector<LessonEntry> lessons;
  for (const auto& [order, lesson] : by_order) lessons.push_back(lesson);
  return lessons;
}

Worksheet load_lesson(const std::string& name_or_path) {
  if (extension_of(name_or_path) == ".json")
    return read_lesson(read_file(name_or_path), name_or_path);
  const std::string_view built_in = content_of(lesson_files(), name_or_path + ".json");
  if (!built_in.empty()) return read_lesson(built_in, name_or_path);
  std::vector<std::string> names;
  for (const LessonEntry& lesson : built_in_lessons()) names.push_back(lesson.name);
  throw UsageError(tr("there is no lesson {0}. Name a .json file, or one of {1}",
                      quote(name_or_path), join(names, ", ")));
}

}  // namespace workings
