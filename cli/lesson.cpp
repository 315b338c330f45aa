#include "base/files.h"
#include "catalogue.h"
#include "course/prose.h"
#include "playground.h"
#include "sheet/editing.h"
#include "sheet/narration.h"
#include "sheet_output.h"

namespace workings::cli {
namespace {

constexpr const char* site_formats = "html";

// Returns the page's name, or nothing if this installation has no playground.
std::string add_playground(const std::string& folder, Console& console) {
  if (!has_playground()) {
    console.notes.emplace_back(NoteCode::output, no_playground());
    return "";
  }
  write_playground(folder + "/playground.html", console.language, "index.html");
  return "playground.html";
}

void write_site(const Arguments& arguments, Console& console) {
  const std::vector<SheetFormat> formats = formats_of(arguments, site_formats);
  const std::string& folder = arguments["output"];
  SheetWriter writer(arguments, console);
  writer.make_folder(folder);
  const std::vector<LessonFile> lessons = built_in(Catalogue::lessons);
  const std::string playground = add_playground(folder, console);
  std::vector<SiteEntry> entries;
  for (const LessonFile& lesson : lessons) {
    Worksheet sheet = work_out(lesson.reader());
    entries.push_back({lesson.name, read_prose(lesson.reader(), "chapter"), sheet.title,
                       sheet.summary, cover_of(sheet)});
    if (arguments.has("blank") && has_blanks(blanked(sheet))) sheet = to_fill_in(std::move(sheet));
    SiteLinks links{"index.html", &lesson == &lessons.back() ? "" : (&lesson + 1)->name + ".html"};
    if (const auto settings = lesson.reader().find("playground"); settings && !playground.empty())
      links.playground = playground + "#" + settings->text();
    for (const SheetFormat format : formats) {
      const std::string path = folder + "/" + lesson.name + "." + name_of(format);
      if (format == SheetFormat::html) {
        write_file(path, sheet_html(sheet, console.language, links));
      } else {
        writer.write(sheet, path);
      }
    }
  }
  const std::string index = folder + (folder.ends_with('/') ? "" : "/") + "index.html";
  std::vector<std::string> extensions;
  for (const SheetFormat format : formats) extensions.push_back(name_of(format));
  write_file(index, index_html(entries, glossary(), extensions, console.language, playground));
  writer.report({{"output", folder}, {"index", index}, {"lessons", lessons.size()}},
                tr("Saved {0:lesson|lessons}; open {1}", lessons.size(), index));
}

void print_glossary(Console& console) {
  Json list;
  std::string text;
  for (const auto& [name, definition] : glossary()) {
    const std::string other =
        name.in(console.language == Language::en ? Language::zh : Language::en);
    list.push_back({{"term", console.say(name)},
                    {"translation", other},
                    {"definition", console.say(definition)}});
    text += console.line(tr("{0} ({1}): {2}", name, other, definition));
  }
  if (console.json) return console.print_json({{"terms", list}});
  console.print(text);
}

void run_lesson(const Arguments& arguments, Console& console) {
  const auto has = [&](const char* name) { return arguments.has(name); };
  require_usage(!has("all") || !has("NAME"), tr("{0} cannot go with {1}", "--all", "NAME"));
  require_usage(!has("format") || has("all"), tr("{0} needs {1}", "--format", "--all"));
  require_usage(!has("source") || has("NAME"), tr("{0} needs {1}", "--source", "NAME"));
  if (has("glossary")) {
    require_usage(!has("NAME") && !has("all") && !has("output"),
                  tr("{0} takes no other argument", "--glossary"));
    return print_glossary(console);
  }
  if (has("all")) {
    require_usage(arguments.has_output(), tr("{0} needs {1}", "--all", "-o FOLDER"));
    return write_site(arguments, console);
  }
  if (!has("NAME")) {
    require_usage(!has("output"), tr("{0} needs {1}", "-o", "NAME"));
    return list_catalogue(Catalogue::lessons, console);
  }
  if (has("source")) return print_source(Catalogue::lessons, arguments, console);
  SheetOutput output(arguments, console);
  output.deliver(load_lesson(arguments["NAME"]));
}

}  // namespace

Command lesson_command() {
  return {
      "lesson",
      tr("Show a lesson, or list them"),
      {{"NAME", "NAME", tr("A lesson's name, or a lesson's .json file")},
       sheet_file_parameter(),
       blank_parameter(),
       paper_parameter(),
       {"all", "", tr("Write every lesson, the playground and an index into the folder after -o")},
       {"glossary", "", tr("Print the glossary of the course")},
       formats_parameter(site_formats),
       source_parameter()},
      [](const Option&) { return false; },
      run_lesson};
}

}  // namespace workings::cli
