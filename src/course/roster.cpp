#include "course/roster.h"

#include <map>
#include <set>

#include "base/files.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/strings.h"

namespace workings {
namespace {

bool is_name_header(const std::string& cell) {
  static constexpr auto words =
      name_list("name", "names", "surname", "firstname", "lastname", "fullname", "student",
                "students", "first", "last", "family", "given", "full", "id", "number", "no",
                "姓名", "名字", "学生", "学号", "学生姓名", "vorname", "nachname", "nom", "prénom");
  std::string text = case_folded(cell);
  std::ranges::replace_if(
      text, [](char c) { return c == '_' || c == '-'; }, ' ');
  return std::ranges::all_of(split(text, ' '), [](const std::string& word) {
    return std::ranges::count(words, word) > 0;
  });
}

bool is_email_header(const std::string& cell) {
  const std::string text = case_folded(cell);
  return text.starts_with("email") || text.starts_with("e-mail") || text == "邮箱";
}

struct NameColumns {
  std::vector<const Column*> columns;
  size_t first_row = 0;
};

NameColumns find_names(const Table& table, bool may_have_header) {
  constexpr size_t lowest_header = 5;
  NameColumns found;
  for (const auto is_header : {is_name_header, is_email_header}) {
    for (size_t row = 0; may_have_header && row < std::min(table.rows, lowest_header); ++row) {
      for (const Column& column : table.columns) {
        if (is_header(column.text(row))) found.columns.push_back(&column);
      }
      if (!found.columns.empty()) return {found.columns, row + 1};
    }
  }
  for (const Column& column : table.columns) found.columns.push_back(&column);
  return found;
}

}  // namespace

std::string file_stem_for(const std::string& name) {
  constexpr size_t most_letters = 60;
  std::string stem = shortened(printable(name), most_letters);
  for (char& c : stem) {
    if (std::string_view(R"(/\:*?"<>|)").find(c) != std::string_view::npos) c = '_';
  }
  // The file must not be hidden, or look like an option.
  return stem.starts_with('.') || stem.starts_with('-') ? "_" + stem : stem;
}

std::vector<Student> read_roster(const std::string& path, ReadOptions options, uint64_t seed,
                                 Notes& notes) {
  const bool may_have_header = !std::exchange(options.no_header, true);
  const size_t header_rows = std::exchange(options.header, false) ? 1 : 0;
  // In a plain list, a comma belongs to the name.
  if (!options.delimiter && extension_of(path) == ".txt") options.delimiter = {'\t'};
  const Table table = read_table(path, options, notes);
  const auto [columns, first] = find_names(table, may_have_header);

  std::vector<Student> students;
  std::set<std::string> stems;
  std::map<std::string, uint64_t> namesakes;
  for (size_t row = std::max(first, header_rows); row < table.rows; ++row) {
    std::vector<std::string> parts;
    for (const Column* column : columns) parts.push_back(column->text(row));
    std::erase(parts, "");
    if (parts.empty()) throw error_at(table.place(row, 0), tr("this row has no name"));
    std::string name = join(parts, " ");
    if (name == "Points Possible") continue;  // the second row of Canvas's exports
    if (const uint64_t count = ++namesakes[case_folded(name)]; count > 1)
      name += " (" + std::to_string(count) + ")";
    std::string stem = file_stem_for(name);
    while (!stems.insert(case_folded(stem)).second) stem += "_";
    // Nine digits are easy to type again, and a spreadsheet keeps them all.
    const uint64_t hash = std::stoull(Hash().add(name).hex(), nullptr, 16);
    students.push_back({name, stem, Random(seed, Stream::exercise, hash).below(1'000'000'000)});
  }
  if (students.empty()) throw error_at({path}, tr("there are no data rows"));
  notes.emplace_back(NoteCode::output,
                     tr("{0}: the first student is {1}", path, quote(students[0].name)));
  return students;
}

}  // namespace workings
