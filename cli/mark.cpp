#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/strings.h"
#include "documents/homework.h"
#include "files/records.h"
#include "hand_ins.h"
#include "sheet/formatting.h"
#include "sheet_output.h"

namespace workings::cli {
namespace {

constexpr auto mark_columns = name_list("file", "student", "exercise", "seed", "marks", "out_of",
                                        "percent", "followed", "wrong", "empty", "first_wrong",
                                        "cell", "answer", "expected", "error", "misconceptions");
constexpr const char* returned_formats = "pdf";

Json marks_number(double marks) {
  const double rounded = rounded_marks(marks);
  return rounded == std::floor(rounded) ? Json(std::lround(rounded)) : Json(rounded);
}

double to_percent(double fraction) { return std::round(1000 * fraction) / 10; }

Json marks_json(const MarkedWork& marked, const Console& console) {
  const auto& [assignment, solved] = marked.assigned;
  const Marks& marks = marked.marks;
  Json line{{"student", assignment.student},
            {"exercise", assignment.exercise},
            {"seed", assignment.seed},
            {"marks", marks_number(marks.earned())},
            {"out_of", marks_number(marks.out_of())},
            {"percent", to_percent(marks.earned() / marks.out_of())},
            {"followed", marks.count(Verdict::follows)},
            {"wrong", marks.count(Verdict::wrong)},
            {"empty", marks.count(Verdict::empty)}};
  line["misconceptions"] = Json::array();
  for (const size_t m : marks.misconceptions()) {
    line["misconceptions"].push_back(solved.misconceptions[m].id);
    line["feedback"].push_back(console.say(solved.misconceptions[m].feedback));
  }
  for (const MarkedStep& step : marks.steps) {
    line["steps"].push_back({{"title", console.say(solved.steps[step.step].title)},
                             {"marks", marks_number(step.earned)},
                             {"out_of", marks_number(step.out_of)}});
  }
  const MarkedCell* wrong = marks.first_wrong();
  if (wrong == nullptr) return line;
  const Cell& cell = solved[wrong->cell];
  line["first_wrong"] = console.say(cell_name(solved, wrong->cell));
  if (!marked.addresses.empty()) line["cell"] = marked.addresses.at(wrong->cell);
  line["answer"] = marked.typed.at(wrong->cell);
  if (cell.choices) {
    line["expected"] = console.say(cell_text(cell));
  } else {
    line["expected"] = std::round(1e4 * cell.value) / 1e4 + 0.0;
  }
  return line;
}

std::string marks_field(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_array()) return join(value.get<std::vector<std::string>>(), " ");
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

void return_sheets(const std::vector<MarkedWork>& works, const std::vector<size_t>& line_of,
                   Json& lines, const Arguments& arguments, Console& console) {
  SheetWriter writer(arguments, console);
  writer.make_folder(arguments["return"]);
  std::set<std::string> taken;
  for (size_t w = 0; w < works.size(); ++w) {
    const auto& [exercise, student, seed] = works[w].assigned.assignment;
    Json& line = lines[line_of[w]];
    const std::string name =
        student.empty() ? std::filesystem::path(line["file"].get<std::string>()).stem().string()
                        : student;
    const std::string first = file_stem_for(name) + "." + file_stem_for(exercise);
    std::string stem = first;
    for (int copy = 2; !taken.insert(case_folded(stem)).second; ++copy)
      stem = first + "-" + std::to_string(copy);
    const Worksheet sheet = returned_sheet(works[w]);
    for (const SheetFormat format : formats_of(arguments, returned_formats)) {
      const std::string path =
          std::filesystem::path(arguments["return"]) / (stem + ".marked." + name_of(format));
      writer.write(sheet, path);
      line["returned"].push_back(path);
    }
  }
  writer.note_unprintable();
  console.notes.emplace_back(NoteCode::output, tr("saved {0:marked sheet|marked sheets} in {1}",
                                                  works.size(), arguments["return"]));
}

Json summary_json(const std::vector<ExerciseSummary>& summaries, const Console& console) {
  Json list = Json::array();
  for (const auto& [exercise, sheets, mean, steps, misconceptions] : summaries) {
    Json& own = list.emplace_back(Json{{"exercise", exercise},
                                       {"sheets", sheets},
                                       {"mean_percent", to_percent(mean)},
                                       {"steps", Json::array()},
                                       {"misconceptions", Json::array()}});
    for (const auto& [title, students, lost, out_of] : steps)
      own["steps"].push_back({{"title", console.say(title)},
                              {"students", students},
                              {"percent_lost", to_percent(lost / out_of)}});
    for (const auto& [id, feedback, students] : misconceptions)
      own["misconceptions"].push_back(
          {{"id", id}, {"feedback", console.say(feedback)}, {"students", students}});
  }
  return list;
}

std::string summary_text(const std::vector<ExerciseSummary>& summaries, const Console& console) {
  std::string text;
  for (const auto& [exercise, sheets, mean, steps, misconceptions] : summaries) {
    text += console.line(
        tr("{0}: {1:sheet|sheets}, with a mean of {2}", exercise, sheets, percent(mean)));
    if (!steps.empty()) text += "  " + console.line(tr("The steps on which marks were lost:"));
    for (const auto& [title, students, lost, out_of] : steps)
      text += "    " + console.line(tr("{0}: {1:student|students}, {2} of its marks", title,
                                       students, percent(lost / out_of, 0)));
    if (!misconceptions.empty()) text += "  " + console.line(tr("Misconceptions:"));
    for (const auto& [id, feedback, students] : misconceptions)
      text += "    " + console.line(tr("{0}, {1:student|students}: {2}", id, students, feedback));
  }
  return text;
}

void keep_newest_copies(std::vector<MarkedWork>& works, std::vector<size_t>& line_of,
                        const std::vector<std::string>& files, Notes& notes) {
  std::vector<std::string> paths;
  for (const size_t line : line_of) paths.push_back(files[line]);
  const std::vector<size_t> kept = newest_copies(works, paths, notes);
  for (size_t w = works.size(); w-- > 0;) {
    if (std::ranges::count(kept, w) > 0) continue;
    works.erase(works.begin() + static_cast<ptrdiff_t>(w));
    line_of.erase(line_of.begin() + static_cast<ptrdiff_t>(w));
  }
}

void run_mark(const Arguments& arguments, Console& console) {
  const bool to_file = arguments.has_output();
  require_usage(
      !to_file || extension_of(arguments["output"]) == ".csv",
      tr("{0}: the name must end in one of {1}", arguments.find("output").value_or(""), ".csv"));
  require_usage(!arguments.has("format") || arguments.has("return"),
                tr("{0} needs {1}", "--format", "--return"));
  formats_of(arguments, returned_formats);  // throws for an unknown one
  const std::string path = to_file ? arguments.output_path() : "";
  require_usage(!std::filesystem::is_regular_file(path) || holds_marks(path),
                tr("{0} holds something other than marks; give -o another name", path));
  std::vector<Student> roster;
  if (arguments.has("roster"))
    roster = read_roster(arguments["roster"], arguments.read_options(), 0, console.notes);
  Json lines = Json::array();
  std::vector<MarkedWork> works;
  std::vector<size_t> line_of;  // each of those
  std::vector<Text> failures;
  const std::vector<std::string> files =
      hand_ins_among(split(arguments["FILE"], '\n'), arguments.find("roster"));
  for (const std::string& file : files) {
    Json& line = lines.emplace_back(Json{{"file", file}});
    try {
      const MarkedWork& marked = works.emplace_back(mark_file(file));
      line_of.push_back(lines.size() - 1);
      line.update(marks_json(marked, console));
    } catch (const Error& error) {
      line["error"] = console.say(failures.emplace_back(error.message()));
    }
  }
  const auto is_key = [](const std::string& file) { return file.ends_with(".key.xlsx"); };
  if (const auto key = std::ranges::find_if(files, is_key); key != files.end())
    console.notes.emplace_back(NoteCode::output, tr("{0} is named like an answer key", *key));
  if (failures.size() == lines.size()) throw Error(failures[0]);
  keep_newest_copies(works, line_of, files, console.notes);
  if (arguments.has("return")) return_sheets(works, line_of, lines, arguments, console);
  const std::vector<std::string> missing =
      roster.empty() ? std::vector<std::string>{} : missing_students(roster, works, console.notes);
  const std::vector<ExerciseSummary> summaries = summarize_class(works);
  Json report{{"sheets", lines}, {"summary", summary_json(summaries, console)}};
  if (!roster.empty()) report["missing"] = missing;
  // A file that cannot be read does not say whose it is.
  const Text absent = failures.empty() ? tr("not handed in") : tr("not handed in, or not readable");
  for (const std::string& student : missing)
    lines.push_back({{"student", student}, {"error", console.say(absent)}});
  if (to_file) save_marks(lines, path, console);
  if (console.json) console.print_json(report);
  if (!to_file && !console.json) console.print(marks_csv(lines));
  if (!console.json && !console.quiet) {
    // Where standard output holds the table, the summary goes to standard error.
    console.output_is_taken = !to_file;
    console.print(summary_text(summaries, console));
    if (!missing.empty())
      console.print(console.line(
          tr("{0}: {1}", absent, list_of({missing.begin(), missing.end()}, missing.size()))));
  }
  if (failures.empty()) return;
  console.show_notes();
  throw Error(tr("{0} of the {1} files could not be marked. {2}", failures.size(), files.size(),
                 failures[0]));
}

}  // namespace

Command mark_command() {
  return {
      "mark",
      tr("Mark filled-in exercises"),
      {{"FILE", "FILE",
        tr("Workbooks or saved answers from 'workings exercise', or folders of them"), true, true},
       {"output", "FILE", tr("Write the marks to a .csv file instead of standard output")},
       {"roster", "FILE", tr("The list of students, to find who has not handed in")},
       {"return", "FOLDER", tr("Write a marked sheet for each student into this folder")},
       formats_parameter(returned_formats),
       paper_parameter()},
      [](const Option& option) { return option.group == OptionGroup::reading; },
      run_mark};
}

}  // namespace workings::cli
