#include "data/delimited.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "data/layout.h"
#include "data/records.h"

namespace workings {
namespace {

// Every column gets a name of its own, so that options and models can refer to it.
void make_columns(Table& table, const RecordParser& first, const ReadOptions& options) {
  std::set<std::string> taken;
  for (size_t c = 0; c < first.size(); ++c) {
    const std::string number = std::to_string(c + 1);
    std::string name = table.has_header ? std::string(first[c]) : number;
    if (name.empty()) name = "unnamed " + number;
    while (!taken.insert(name).second) name += " (" + number + ")";
    const bool categorical =
        std::ranges::any_of(options.categorical, [&](const std::string& given) {
          return given == number || ascii_lowercase(given) == ascii_lowercase(name);
        });
    table.columns.emplace_back(name, categorical);
  }
}

void add_row(Table& table, const RecordParser& record, size_t line) {
  const size_t width = table.columns.size();
  if (record.size() != width) {
    throw error_at({table.file, line, std::min(record.size(), width) + 1},
                   tr("this row has {0:field|fields} but the first has {1}. Fields are split at "
                      "{2}; if that is wrong, pass --delimiter",
                      record.size(), width, quote({&table.delimiter, 1})));
  }
  for (size_t c = 0; c < width; ++c) table.columns[c].add(record[c]);
  table.lines.push_back(static_cast<uint32_t>(line));
  ++table.rows;
}

}  // namespace

Table read_delimited(LineSource& lines, const ReadOptions& options) {
  const Layout layout = find_layout(lines.head(), options);
  Table table{.file = lines.name(), .delimiter = layout.delimiter, .has_header = layout.has_header};
  RecordParser record(layout.delimiter);
  size_t first_line = 0;
  while (const auto line = lines.next()) {
    if (!record.inside_quotes()) first_line = lines.line();
    if (!record.feed(*line) || record.is_blank()) continue;
    if (table.columns.empty()) {
      make_columns(table, record, options);
      if (table.has_header) continue;
    }
    add_row(table, record, first_line);
  }
  if (record.inside_quotes()) {
    throw error_at({table.file, first_line, record.size() + 1},
                   tr("a quote opens here and is never closed"));
  }
  return table;
}

Table read_typed_rows(const std::vector<std::string>& rows, const std::string& name,
                      bool has_header) {
  Table table{.file = name, .has_header = has_header};
  for (const std::string& text : rows) {
    RecordParser record(',');
    if (!record.feed(text + '\n')) throw error_at({name}, tr("there are no data rows"));
    const bool first = table.columns.empty();
    if (first) make_columns(table, record, {});
    if (!first || !has_header) add_row(table, record, 0);
  }
  if (table.rows == 0) throw error_at({name}, tr("there are no data rows"));
  return table;
}

}  // namespace workings
