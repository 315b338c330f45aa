#include "catalogue.h"

#include "base/text_table.h"
#include "course/prose.h"

namespace workings::cli {

void list_catalogue(Catalogue catalogue, Console& console) {
  Json list;
  std::vector<std::vector<std::string>> lines;
  Text chapter;
  for (const LessonFile& file : built_in(catalogue)) {
    lines.push_back({file.name, console.say(file.title())});
    list.push_back({{"name", file.name}, {"title", lines.back()[1]}});
    if (file.reader().find("chapter")) chapter = read_prose(file.reader(), "chapter");
    if (!chapter.empty()) list.back()["chapter"] = console.say(chapter);
  }
  if (console.json)
    return console.print_json({{catalogue == Catalogue::lessons ? "lessons" : "exercises", list}});
  console.print(text_table(lines, "l"));
}

Parameter source_parameter() { return {"source", "", tr("Print its file, to copy and change")}; }

void print_source(Catalogue catalogue, const Arguments& arguments, Console& console) {
  require_usage(!arguments.has("output"), tr("{0} cannot go with {1}", "--source", "-o"));
  console.print(readable_json(open_lesson(catalogue, arguments["NAME"]).document));
}

}  // namespace workings::cli
