#include <filesystem>

#include "base/files.h"
#include "base/strings.h"
#include "command.h"
#include "course/homework.h"
#include "data/records.h"
#include "sheet/spelling.h"

namespace workings::cli {
namespace {

constexpr auto mark_columns =
    name_list("file", "student", "exercise", "seed", "marks", "out_of", "percent", "followed",
              "wrong", "empty", "first_wrong", "cell", "answer", "expected", "error");

// A folder stands for the workbooks in it, but not for the lock files of those that are open.
std::vector<std::string> workbooks_among(const std::vector<std::string>& names) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    if (!fs::is_directory(name)) {
      paths.push_back(name);
      continue;
    }
    std::set<std::string> inside;
    for (const fs::path path : fs::directory_iterator(name)) {
      const std::string own = path.filename();
      if (extension_of(own) == ".xlsx" && !own.starts_with("~$") && !own.starts_with('.'))
        inside.insert(path);
    }
    if (inside.empty()) throw error_at({name}, tr("this folder holds no .xlsx file"));
    paths.insert(paths.end(), inside.begin(), inside.end());
  }
  return paths;
}

Json marks_json(const MarkedWorkbook& marked, const Console& console) {
  const auto& [assignment, solved] = marked.enclosed;
  const Marks& marks = marked.marks;
  const double share =
      static_cast<double>(marks.earned()) / static_cast<double>(marks.cells.size());
  Json line{{"student", assignment.student},
            {"exercise", assignment.exercise},
            {"seed", assignment.seed},
            {"marks", marks.earned()},
            {"out_of", marks.cells.size()},
            {"percent", std::round(1000 * share) / 10},
            {"followed", marks.count(Verdict::follows)},
            {"wrong", marks.count(Verdict::wrong)},
            {"empty", marks.count(Verdict::empty)}};
  const MarkedCell* wrong = marks.first_wrong();
  if (wrong == nullptr) return line;
  const Cell& cell = solved[wrong->cell];
  const auto& [at, answer] = marked.answers.at(wrong->cell);
  line["first_wrong"] = console.say(cell_name(solved, wrong->cell));
  line["cell"] = at.name();
  line["answer"] = answer;
  if (cell.choices) {
    line["expected"] = console.say(cell_text(cell));
  } else {
    line["expected"] = std::round(1e4 * cell.value) / 1e4 + 0.0;
  }
  return line;
}

// A spreadsheet would take text that starts with one of these for a formula.
std::string marks_field(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string())
    return value.is_number_float() ? spell(value.get<double>()) : value.dump();
  const std::string text = printable(value.get<std::string>());
  const bool looks_live =
      trimmed(text).find_first_of("=+-@") == 0 && !std::isfinite(parse_number(text).value_or(NAN));
  return csv_field(looks_live ? "'" + text : text);
}

std::string marks_csv(const Json& lines) {
  std::string csv = join({mark_columns.begin(), mark_columns.end()}, ",") + '\n';
  for (const Json& line : lines) {
    std::vector<std::string> fields;
    for (const std::string_view column : mark_columns)
      fields.push_back(marks_field(line.value(column, Json())));
    csv += join(fields, ",") + '\n';
  }
  return csv;
}

void save_marks(const Json& lines, const std::string& path, Console& console) {
  const std::string csv = marks_csv(lines);
  // Without a byte-order mark, Excel garbles names that are not ASCII.
  const bool is_ascii = std::ranges::all_of(csv, [](unsigned char c) { return c < 0x80; });
  write_file(path, is_ascii ? csv : "\ufeff" + csv);
  if (!console.quiet && !console.json)
    console.print(printable(console.say(tr("Saved {0}", path))) + '\n');
}

void run_mark(const Arguments& arguments, Console& console) {
  const bool to_file = arguments.find("output").value_or("-") != "-";
  require_usage(
      !to_file || extension_of(arguments["output"]) == ".csv",
      tr("{0}: the name must end in one of {1}", arguments.find("output").value_or(""), ".csv"));
  const std::string path = to_file ? arguments.output_path() : "";
  Json lines = Json::array();
  std::vector<Text> failures;
  std::map<std::string, std::string> first_files;  // by enclosure
  for (const std::string& file : workbooks_among(split(arguments["FILE"], '\n'))) {
    Json& line = lines.emplace_back(Json{{"file", file}});
    try {
      const MarkedWorkbook marked = mark_workbook(file);
      line.update(marks_json(marked, console));
      const auto& [exercise, student, seed] = marked.enclosed.assignment;
      const auto [first, is_new] = first_files.emplace(exercise + '\n' + student, file);
      if (!is_new && !student.empty())
        console.notes.push_back(
            tr("{0} and {1} are both the sheet of {2}", first->second, file, quote(student)));
    } catch (const Error& error) {
      line["error"] = console.say(failures.emplace_back(error.message()));
    }
  }
  if (failures.size() == lines.size()) throw Error(failures[0]);
  if (to_file) save_marks(lines, path, console);
  if (console.json) console.print_json({{"sheets", lines}});
  if (!to_file && !console.json) console.print(marks_csv(lines));
  if (failures.empty()) return;
  console.show_notes();
  throw Error(tr("{0} of the {1} files could not be marked. {2}", failures.size(), lines.size(),
                 failures[0]));
}

}  // namespace

Command mark_command() {
  return {
      "mark",
      tr("Mark filled-in exercises"),
      {{"FILE", "FILE", tr("Workbooks from 'workings exercise', or folders of them"), true, true},
       {"output", "FILE", tr("Write the marks to a .csv file instead of standard output")}},
      [](const Option&) { return false; },
      run_mark};
}

}  // namespace workings::cli
