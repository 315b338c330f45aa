#include "course/exercise.h"

#include <filesystem>

#include "base/files.h"
#include "catalogue.h"
#include "course/roster.h"
#include "sheet_output.h"

namespace workings::cli {
namespace {

constexpr const char* homework_formats = "xlsx,pdf";

// One student's sheet, and its key.
struct Handout {
  Worksheet blank;
  Worksheet key;
  std::string metadata;

  Handout(const LessonFile& exercise, const Student& student, const Problem& problem)
      : key(problem.solved),
        metadata(exercise_metadata(
            {std::filesystem::path(exercise.name).stem(), student.name, student.seed},
            problem.lesson)) {
    if (!student.name.empty()) key.title = tr("{0} · {1}", key.title, student.name);
    key.title = tr("{0} · {1}", key.title, tr("no. {0}", student.seed));
    // A lesson's captions speak of its answers.
    blank = to_fill_in(key, exercise.document.contains("draw"));
    key.title = tr("{0} · {1}", key.title, tr("answer key"));
  }

  void write(SheetWriter& writer, const std::string& path, const std::string& key_path,
             const Arguments& arguments) const {
    writer.write(key, key_path, metadata);
    const bool checks_itself =
        arguments.has("practice") && sheet_format_for(path) == SheetFormat::html;
    writer.write(blank, path, checks_itself ? "" : metadata);
  }
};

void write_one(const Handout& handout, const Arguments& arguments, Console& console) {
  require_usage(!arguments.has("format"), tr("{0} needs {1}", "--format", "-o FOLDER"));
  if (!arguments.has_output()) {
    console.notes.emplace_back(NoteCode::output, tr("-o FILE also writes the answer key"));
    return SheetOutput(arguments, console).deliver(handout.blank);
  }
  const std::string path = arguments.output_path();
  const std::filesystem::path extension = std::filesystem::path(path).extension();
  const std::string key_path =
      std::filesystem::path(path).replace_extension("key" + extension.string());
  sheet_format_for(path);
  SheetWriter writer(arguments, console);
  handout.write(writer, path, key_path, arguments);
  writer.report({{"output", path}, {"key", key_path}},
                tr("Saved {0}, and its answer key {1}", path, key_path));
}

// `set` is in every file's name, so that another exercise or a retake can share the folder.
void write_class(const LessonFile& exercise, const std::string& set, std::vector<Student> students,
                 const Arguments& arguments, Console& console) {
  constexpr int most_redraws = 20;
  const std::vector<SheetFormat> formats = formats_of(arguments, homework_formats);
  const std::filesystem::path folder = arguments["output"];
  const std::string sheets = folder / "sheets";
  const std::string keys = folder / "keys";
  SheetWriter writer(arguments, console);
  std::set<std::string> taken;
  Json list;
  for (Student& student : students) {
    Problem problem = draw_problem(exercise, student.seed);
    for (int i = 0; i < most_redraws && taken.contains(compact_json(problem.lesson)); ++i)
      problem = draw_problem(exercise, ++student.seed);
    taken.insert(compact_json(problem.lesson));
    const Handout handout(exercise, student, problem);
    for (const std::string& own : {sheets, keys}) writer.make_folder(own);
    const std::string stem = student.name.empty() ? set : student.file_stem + "." + set;
    for (const SheetFormat format : formats) {
      const std::string path = sheets + "/" + stem + "." + name_of(format);
      const std::string key = keys + "/" + stem + ".key." + name_of(format);
      handout.write(writer, path, key, arguments);
      list.push_back(
          {{"student", student.name}, {"seed", student.seed}, {"output", path}, {"key", key}});
    }
  }
  if (taken.size() < students.size())
    console.notes.emplace_back(
        NoteCode::output,
        tr("some students have the same numbers, since the exercise has too few to draw"));
  writer.report({{"output", folder.string()}, {"sheets", list}},
                tr("Saved {0:sheet|sheets} to hand out in {1}, and the answer keys in {2}",
                   students.size(), sheets, keys));
}

void run_exercise(const Arguments& arguments, Console& console) {
  if (!arguments.has("NAME")) {
    require_usage(!arguments.has("output") && !arguments.has("roster") && !arguments.has("source"),
                  tr("name an exercise; with no options, this command lists them"));
    return list_catalogue(Catalogue::exercises, console);
  }
  if (arguments.has("source")) return print_source(Catalogue::exercises, arguments, console);
  const LessonFile exercise = open_lesson(Catalogue::exercises, arguments["NAME"]);
  const TrainOptions options = parse_options(arguments.options);
  const std::string output = arguments.find("output").value_or("-");
  const bool names_file =
      !extension_of(output).empty() && from_name<SheetFormat>(extension_of(output).substr(1));
  const bool to_folder = output != "-" && !output.empty() &&
                         (extension_of(output).empty() || std::filesystem::is_directory(output) ||
                          (arguments.has("roster") && !names_file));
  const std::string set =
      std::filesystem::path(exercise.name).stem().string() + "-" + std::to_string(options.seed);
  if (arguments.has("roster")) {
    require_usage(to_folder, tr("{0} needs {1}", "--roster", "-o FOLDER"));
    const std::vector<Student> students =
        read_roster(arguments["roster"], arguments.read_options(), options.seed, console.notes);
    return write_class(exercise, set, students, arguments, console);
  }
  const Student anyone{.seed = options.seed};
  if (to_folder) return write_class(exercise, set, {anyone}, arguments, console);
  write_one({exercise, anyone, draw_problem(exercise, anyone.seed)}, arguments, console);
}

}  // namespace

Command exercise_command() {
  Parameter output = sheet_file_parameter();
  output.help =
      tr("{0}. The key goes beside it. A name with no extension is a folder", output.help);
  return {"exercise",
          tr("Make homework with an answer key, or list the exercises"),
          {{"NAME", "NAME", tr("An exercise's name, or the .json file of an exercise or a lesson")},
           output,
           {"roster", "FILE", tr("A list of students, who each get their own numbers")},
           {"practice", "",
            tr("Make a web page that checks each answer as it is typed, and is not handed in")},
           formats_parameter(homework_formats),
           paper_parameter(),
           source_parameter()},
          [](const Option& option) {
            return option.group == OptionGroup::reading || option.name == "seed";
          },
          run_exercise};
}

}  // namespace workings::cli
