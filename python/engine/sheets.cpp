#include "base/files.h"
#include "course/lesson.h"
#include "documents/sheet_file.h"
#include "explain/explain.h"
#include "forking.h"
#include "pipeline/kinds.h"
#include "pipeline/option_values.h"
#include "samples.h"
#include "waiting.h"

namespace workings::python {
namespace {

Worksheet row_sheet(const Pipeline& pipeline, const Samples& row, std::vector<std::string> labels,
                    std::optional<double> rate, const nb::list& said) {
  const Table table = table_of(pipeline.schema, row);
  Notes notes;
  Worksheet sheet = explain_row(pipeline,
                                {.table = table,
                                 .labels = std::move(labels),
                                 .update = {.optimizer = Optimizer::sgd, .rate = rate}},
                                notes);
  // Its place among the caller's rows is not known.
  sheet.summary = tr("{0}, {1}", name_of(pipeline.kind), describe_model(pipeline));
  append_notes(notes, said);
  return sheet;
}

Worksheet step_sheet(const Pipeline& pipeline, const Samples& samples,
                     const std::optional<std::vector<std::string>>& targets, size_t step,
                     const nb::list& said) {
  Table table = table_of(pipeline.schema, samples);
  if (targets) {
    Column& column = table.columns.emplace_back(pipeline.schema.target.name);
    for (const std::string& target : *targets) column.add(as_text_cell(target));
  }
  Worksheet sheet;
  Notes notes;
  wait_for(0, nb::none(), [&](const ProgressListener& listener) {
    sheet = explain_step(pipeline, {table, step, nullptr, listener}, notes);
  });
  append_notes(notes, said);
  return sheet;
}

std::string text_of(const Worksheet& sheet, const std::string& format, const std::string& lang) {
  RenderContext context{parse_option<Language>("lang", lang)};
  return render(sheet, parse_option<SheetFormat>("format", format), context);
}

// Gives the texts that no font could print.
std::vector<std::string> save_sheet(const Worksheet& sheet, const std::string& path,
                                    const std::string& lang, const std::string& paper) {
  RenderContext context{parse_option<Language>("lang", lang), parse_option<Paper>("paper", paper)};
  write_file(path,
             content_for(path, [&] { return render(sheet, sheet_format_for(path), context); }));
  return {context.unprintable.begin(), context.unprintable.end()};
}

std::vector<std::pair<std::string, std::string>> lesson_titles(const std::string& lang) {
  std::vector<std::pair<std::string, std::string>> titles;
  for (const LessonFile& file : built_in(Catalogue::lessons))
    titles.emplace_back(file.name, file.title().in(parse_option<Language>("lang", lang)));
  return titles;
}

}  // namespace

void bind_sheets(nb::module_& module) {
  const nb::call_guard<EngineInUse, nb::gil_scoped_release> without_gil;
  nb::class_<Worksheet>(module, "Sheet").def("text", text_of).def("save", save_sheet, without_gil);
  module.def("explain_row", row_sheet, nb::arg("model"), nb::arg("row"), nb::arg("labels"),
             nb::arg("rate").none(), nb::arg("notes"));
  module.def("explain_step", step_sheet, nb::arg("model"), nb::arg("samples"),
             nb::arg("targets").none(), nb::arg("step"), nb::arg("notes"));
  module.def("lesson", load_lesson, without_gil);
  module.def("lessons", lesson_titles);
}

}  // namespace workings::python
