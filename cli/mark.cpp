#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/strings.h"
#include "command.h"
#include "documents/homework.h"
#include "files/records.h"
#include "sheet/formatting.h"

namespace workings::cli {
namespace {

constexpr auto mark_columns =
    name_list("file", "student", "exercise", "seed", "marks", "out_of", "percent", "followed",
              "wrong", "empty", "first_wrong", "cell", "answer", "expected", "error");

bool holds_marks(const std::string& path) {
  return extension_of(path) == ".csv" && read_file(path).find("first_wrong") != std::string::npos;
}

// Every file in it, at any depth, so that no student is passed over unseen. But not lock files,
// hidden files, earlier marks, or the printed twin of a workbook.
std::set<std::string> handed_in_to(const std::string& folder) {
  namespace fs = std::filesystem;
  std::set<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    const std::string name = path.filename();
    if (!fs::is_regular_file(path) || name.starts_with("~$") || name.starts_with('.')) continue;
    if (extension_of(name) == ".xlsx" ||
        !(holds_marks(path) || fs::exists(fs::path(path).replace_extension(".xlsx"))))
      paths.insert(path);
  }
  if (paths.empty()) throw error_at({folder}, tr("this folder holds no .xlsx file"));
  return paths;
}

std::vector<std::string> workbooks_among(const std::vector<std::string>& names) {
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    const auto own = std::filesystem::is_directory(name) ? handed_in_to(name) : std::set{name};
    paths.insert(paths.end(), own.begin(), own.end());
  }
  return paths;
}

Json marks_json(const MarkedWorkbook& marked, const Console& console) {
  const auto& [assignment, solved] = marked.assigned;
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

std::string marks_field(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string())
    return value.is_number_float() ? format_number(value.get<double>()) : value.dump();
  return spreadsheet_field(printable(value.get<std::string>()));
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
  write_file(path, is_ascii(csv) ? csv : "\ufeff" + csv);
  if (!console.quiet && !console.json) console.print(console.line(tr("Saved {0}", path)));
}

void run_mark(const Arguments& arguments, Console& console) {
  const bool to_file = arguments.has_output();
  require_usage(
      !to_file || extension_of(arguments["output"]) == ".csv",
      tr("{0}: the name must end in one of {1}", arguments.find("output").value_or(""), ".csv"));
  const std::string path = to_file ? arguments.output_path() : "";
  require_usage(!std::filesystem::is_regular_file(path) || holds_marks(path),
                tr("{0} holds something other than marks; give -o another name", path));
  Json lines = Json::array();
  std::vector<Text> failures;
  std::map<std::string, std::string> first_files;  // by exercise and student
  const std::vector<std::string> files = workbooks_among(split(arguments["FILE"], '\n'));
  for (const std::string& file : files) {
    Json& line = lines.emplace_back(Json{{"file", file}});
    try {
      const MarkedWorkbook marked = mark_workbook(file);
      line.update(marks_json(marked, console));
      const auto& [exercise, student, seed] = marked.assigned.assignment;
      const auto [first, is_new] = first_files.emplace(exercise + '\n' + student, file);
      if (!is_new && !student.empty())
        console.notes.emplace_back(NoteCode::output, tr("{0} and {1} are both the sheet of {2}",
                                                        first->second, file, quote(student)));
    } catch (const Error& error) {
      line["error"] = console.say(failures.emplace_back(error.message()));
    }
  }
  const auto is_key = [](const std::string& file) { return file.ends_with(".key.xlsx"); };
  if (const auto key = std::ranges::find_if(files, is_key); key != files.end())
    console.notes.emplace_back(NoteCode::output, tr("{0} is named like an answer key", *key));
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
