#include "files/delimited.h"

#include <algorithm>

#include "base/strings.h"
#include "files/aligned.h"
#include "files/layout.h"
#include "files/text_records.h"
#include "table/notation.h"

namespace workings {
namespace {

// The delimiter that splits the most records into an equal number of fields. A tie goes to the
// rarer character, since commas also occur inside numbers and sentences.
Delimiter find_delimiter(std::string_view head, const ReadOptions& options) {
  char best = ',';
  size_t max_agreeing = 0;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    std::vector<size_t> widths = record_widths(head, delimiter);
    const size_t records = widths.size();
    std::erase(widths, 1);
    const size_t agreeing = std::ranges::count(widths, usual_width(widths));
    if (agreeing <= max_agreeing || 4 * widths.size() < records) continue;
    best = delimiter;
    max_agreeing = agreeing;
  }
  if ((max_agreeing == 0 || best == '\t') && looks_aligned(head, max_agreeing > 0, options))
    return {' ', true};
  return {best};
}

// Excel's first line "sep=;".
std::optional<char> take_declared_delimiter(LineSource& lines) {
  std::string_view line = first_line_of(lines.head());
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || ascii_lowercase(line.substr(0, 4)) != "sep=" || !can_delimit(line[4]) ||
      line.find_first_not_of(std::string{line[4]} + "\" \r\n", 5) != std::string_view::npos)
    return std::nullopt;
  const char delimiter = line[4];
  lines.next();
  return delimiter;
}

}  // namespace

std::unique_ptr<RowSource> open_delimited(std::unique_ptr<LineSource> lines,
                                          const ReadOptions& options) {
  const std::optional<char> declared = take_declared_delimiter(*lines);
  // These lines may hold anything, even a lone quote.
  while (lines->line() < options.skip.value_or(0) && lines->next()) {
  }
  const Delimiter delimiter = options.delimiter ? *options.delimiter
                              : declared        ? Delimiter{*declared}
                                                : find_delimiter(lines->head(), options);
  Table table{.file = lines->name(),
              .delimiter = delimiter.character,
              .is_aligned = delimiter.is_any_run_of_blanks};
  auto records = table.is_aligned ? aligned_records(std::move(lines))
                                  : text_records(std::move(lines), table.delimiter);
  return open_grid(std::move(records), std::move(table), options);
}

Table read_typed_rows(const std::vector<std::string>& rows, const std::string& name,
                      bool has_header, const std::optional<MissingWords>& missing) {
  Table table{.file = name, .has_header = has_header};
  for (const std::string& text : rows) {
    RecordParser parser(',', true);
    if (!parser.feed(text)) throw error_at({name}, tr("a quote opens here and is never closed"));
    const Fields fields = parser.fields();
    if (table.columns.empty()) {
      table.add_columns({fields.begin(), fields.end()}, {}, {.missing = missing});
      if (has_header) continue;
    }
    if (fields.size() != table.columns.size()) {
      throw error_at({name}, tr("expected {0:value|values}, but found {1}", table.columns.size(),
                                fields.size()));
    }
    for (size_t c = 0; c < fields.size(); ++c) table.columns[c].add(fields[c]);
    table.add_line(0, fields.size());
  }
  if (table.rows == 0) throw error_at({name}, tr("there are no data rows"));
  infer_notation(table);
  return table;
}

}  // namespace workings
