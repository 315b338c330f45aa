#include "course/roster.h"

#include <map>
#include <set>

#include "base/hash.h"
#include "base/random.h"
#include "base/strings.h"

namespace workings {
namespace {

bool heads_names(const std::string& cell) {
  static constexpr auto endings =
      name_list("name", "names", "surname", "firstname", "lastname", "fullname", "student",
                "students", "id", "姓名", "名字", "学生", "学号", "学生姓名");
  const std::string text = folded(cell);
  const std::string last_word = text.substr(text.find_last_of(" _-") + 1);
  return std::ranges::count(endings, last_word) > 0 || text.starts_with("student n");
}

std::string stem_for(const std::string& name) {
  constexpr size_t most_letters = 60;
  std::string stem = shortened(printable(name), most_letters);
  for (char& c : stem) {
    if (std::string_view(R"(/\:*?"<>|)").find(c) != std::string_view::npos) c = '_';
  }
  // Neither hidden, nor taken for an option.
  return stem.starts_with('.') || stem.starts_with('-') ? "_" + stem : stem;
}

}  // namespace

std::vector<Student> read_roster(const std::string& path, ReadOptions options, uint64_t seed) {
  const bool may_have_header = !std::exchange(options.no_header, true);
  const bool told_of_header = std::exchange(options.header, false);
  const Table table = read_table(path, options);
  std::vector<const Column*> columns;
  for (const Column& column : table.columns) {
    if (may_have_header && heads_names(column.text(0))) columns.push_back(&column);
  }
  const size_t first = told_of_header || !columns.empty() ? 1 : 0;
  if (columns.empty()) {
    for (const Column& column : table.columns) columns.push_back(&column);
  }

  std::vector<Student> students;
  std::set<std::string> stems;
  std::map<std::string, uint64_t> namesakes;
  for (size_t row = first; row < table.rows; ++row) {
    std::vector<std::string> parts;
    for (const Column* column : columns) parts.push_back(column->text(row));
    std::erase(parts, "");
    if (parts.empty()) throw error_at(table.place(row, 0), tr("this row has no name"));
    std::string name = join(parts, " ");
    if (const uint64_t count = ++namesakes[folded(name)]; count > 1)
      name += " (" + std::to_string(count) + ")";
    std::string stem = stem_for(name);
    while (!stems.insert(folded(stem)).second) stem += "_";
    // Nine digits are easy to type again, and a spreadsheet keeps them all.
    const uint64_t hash = std::stoull(Hash().add(name).hex(), nullptr, 16);
    students.push_back({name, stem, Random(seed, Stream::exercise, hash).below(1'000'000'000)});
  }
  if (students.empty()) throw error_at({path}, tr("there are no data rows"));
  return students;
}

}  // namespace workings
