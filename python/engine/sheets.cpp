#include <nlohmann/json.hpp>

#include "base/files.h"
#include "course/lesson.h"
#include "documents/sheet_file.h"
#include "explain/network/sheet.h"
#include "forking.h"
#include "formats/model_file.h"
#include "samples.h"
#include "waiting.h"
#include "workflow/explain.h"

namespace workings::python {
namespace {

Worksheet row_sheet(const Pipeline& pipeline, const Samples& row, std::vector<std::string> labels,
                    std::optional<double> rate, std::optional<size_t> block, size_t head,
                    nb::handle messages) {
  const Table table = table_of(pipeline.schema, arrays_of(row));
  RowRequest request{.table = table, .labels = std::move(labels)};
  request.update.rate = rate;
  request.style.attention = {block, head};
  Worksheet sheet;
  with_messages(messages, [&](Notes& notes) { sheet = explain_row(pipeline, request, notes); });
  // The usual summary gives the row's number, which is not known here.
  sheet.summary = tr("{0}, {1}", pipeline.kind->name, pipeline.model.describe());
  return sheet;
}

Worksheet step_sheet(const Pipeline& pipeline, const Samples& samples,
                     const std::optional<std::vector<std::string>>& targets, size_t step,
                     nb::handle messages) {
  Table table = table_of(pipeline.schema, arrays_of(samples));
  if (targets) {
    Column& column = table.columns.emplace_back(pipeline.schema.target.name);
    for (const std::string& target : *targets) column.add(as_text_cell(target));
  }
  Worksheet sheet;
  with_messages(messages, [&](Notes& notes) {
    wait_for(0, nb::none(), [&](const ProgressListener& listener) {
      sheet = explain_step(pipeline, {table, step, nullptr, listener}, notes);
    });
  });
  return sheet;
}

using Weights = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

// `document` is a model file's, and names its tensors.
Worksheet text_sheet(const std::string& document, const std::map<std::string, Weights>& weights,
                     const std::vector<std::string>& words,
                     const std::vector<std::string>& vocabulary, size_t block, size_t head,
                     const std::string& name, const std::string& text) {
  const Pipeline pipeline = [&] {
    Tensors store;
    for (const auto& [key, array] : weights) {
      store[key] = Tensor{{array.shape_ptr(), array.shape_ptr() + array.ndim()},
                          {array.data(), array.data() + array.size()}};
    }
    const Json parsed = parse_json(document, name);
    return read_document({parsed, name}, store);
  }();
  return language_model_sheet(pipeline.model.get<Network>(), {name, text, words, vocabulary}, block,
                              head);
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
             nb::arg("rate").none(), nb::arg("block").none(), nb::arg("head"), nb::arg("messages"));
  module.def("explain_step", step_sheet, nb::arg("model"), nb::arg("samples"),
             nb::arg("targets").none(), nb::arg("step"), nb::arg("messages"));
  module.def("explain_text", text_sheet, without_gil);
  module.def("lesson", load_lesson, without_gil);
  module.def("lessons", lesson_titles);
}

}  // namespace workings::python
