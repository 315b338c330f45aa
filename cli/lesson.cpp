#include "course/lesson.h"

#include <nlohmann/json.hpp>

#include "base/text_table.h"
#include "sheet_output.h"

namespace workings::cli {
namespace {

void list_lessons(Console& console) {
  Json list;
  std::vector<std::vector<std::string>> lines;
  for (const LessonEntry& lesson : built_in_lessons()) {
    list.push_back({{"name", lesson.name}, {"title", console.say(lesson.title)}});
    lines.push_back({lesson.name, console.say(lesson.title)});
  }
  if (console.json) return console.print_json({{"lessons", list}});
  console.print(text_table(lines, "l"));
}

void run_lesson(const Arguments& arguments, Console& console) {
  if (arguments.has("NAME")) {
    const SheetOutput output(arguments);
    return output.deliver(load_lesson(arguments["NAME"]), console);
  }
  if (arguments.has("output")) throw UsageError(tr("{0} needs {1}", "-o", "NAME"));
  list_lessons(console);
}

}  // namespace

Command lesson_command() {
  return {
      "lesson",
      tr("Show a lesson, or list them"),
      {{"NAME", "NAME", tr("A lesson's name, or a lesson's .json file")}, SheetOutput::parameter()},
      [](const Option&) { return false; },
      run_lesson};
}

}  // namespace workings::cli
