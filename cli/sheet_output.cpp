#include "sheet_output.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "families/option_values.h"
#include "sheet/editing.h"

namespace workings::cli {

Parameter sheet_file_parameter() {
  return {"output", "FILE",
          tr("Write a file instead of printing: {0}", "." + all_names<SheetFormat>(", ."))};
}

Parameter paper_parameter() {
  return {"paper", "a4|letter", tr("The size of a PDF's pages (default: a4)")};
}

Parameter blank_parameter() {
  return {"blank", "", tr("Leave the computed cells empty, to be filled in")};
}

Parameter formats_parameter(const std::string& by_default) {
  return {"format", "A,B",
          tr("The kinds of file to write into a folder (default: {0})", by_default)};
}

std::vector<SheetFormat> formats_of(const Arguments& arguments, const std::string& by_default) {
  std::vector<SheetFormat> formats;
  for (const std::string& name : split(arguments.find("format").value_or(by_default), ','))
    formats.push_back(parse_option<SheetFormat>("format", name));
  return formats;
}

SheetWriter::SheetWriter(const Arguments& arguments, Console& console)
    : arguments_(arguments), console_(console) {
  context_.language = console.language;
  context_.paper =
      parse_option<Paper>("paper", ascii_lowercase(arguments.find("paper").value_or("a4")));
}

void SheetWriter::write(const Worksheet& sheet, const std::string& path,
                        const std::string& metadata) {
  arguments_.require_free(path, "-o");
  const SheetFormat format = sheet_format_for(path);
  write_file(path, content_for(path, [&] { return render(sheet, format, context_, metadata); }));
}

void SheetWriter::make_folder(const std::string& path) const {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw error_at({path}, tr("cannot write: {0}", error.message()));
}

void SheetWriter::note_unprintable() {
  if (const auto& texts = context_.unprintable; !texts.empty()) {
    console_.notes.emplace_back(NoteCode::output, tr("no installed font has all the letters of {0}",
                                                     quote_list({texts.begin(), texts.end()}, 3)));
  }
}

void SheetWriter::report(const Json& object, const Text& line) {
  note_unprintable();
  if (console_.json) return console_.print_json(object);
  if (!console_.quiet) console_.print(console_.line(line));
}

SheetOutput::SheetOutput(const Arguments& arguments, Console& console)
    : arguments_(arguments), console_(console), writer_(arguments, console) {
  if (!arguments.has_output()) return;
  sheet_format_for(arguments["output"]);
  path_ = arguments.output_path();
}

void SheetOutput::deliver(Worksheet sheet) {
  if (arguments_.has("blank")) sheet = to_fill_in(std::move(sheet));
  if (path_.empty()) {
    if (console_.json) return console_.print_json(sheet_json(sheet, console_.language));
    return console_.print(sheet_text(sheet, console_.language));
  }
  writer_.write(sheet, path_);
  writer_.report({{"output", path_}, {"complete", sheet.is_complete()}}, tr("Saved {0}", path_));
}

Worksheet to_fill_in(Worksheet sheet, bool with_captions) {
  sheet = blanked(std::move(sheet));
  if (!has_blanks(sheet)) throw Error(tr("this sheet has nothing to work out"));
  for (Step& step : sheet.steps) {
    if (!with_captions) step.caption = {};
  }
  if (!with_captions) sheet.terms.clear();
  return sheet;
}

}  // namespace workings::cli
