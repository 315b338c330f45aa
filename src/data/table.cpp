#include "data/table.h"

#include "base/strings.h"

namespace workings {

std::optional<size_t> Table::find_by_name(std::string_view name) const {
  for (size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].name() == name) return c;
  }
  const std::string lower = ascii_lowercase(name);
  for (size_t c = 0; c < columns.size(); ++c) {
    if (ascii_lowercase(columns[c].name()) == lower) return c;
  }
  return std::nullopt;
}

std::optional<size_t> Table::find(std::string_view name_or_number) const {
  if (const auto named = find_by_name(name_or_number)) return named;
  for (size_t c = 0; c < columns.size(); ++c) {
    if (std::to_string(c + 1) == name_or_number) return c;
  }
  return std::nullopt;
}

size_t Table::require(std::string_view name_or_number) const {
  if (const auto column = find(name_or_number)) return *column;
  if (format == TableFormat::delimited && !has_header) {
    throw error_at({file}, tr("there is no column {0}. The file seems to have no header, so its "
                              "columns are 1 to {1}; if it has one, pass --header",
                              quote(name_or_number), columns.size()));
  }
  throw error_at({file}, tr("there is no column {0}. The columns are {1}", quote(name_or_number),
                            quote_list(names(), 20)));
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> all;
  all.reserve(columns.size());
  for (const Column& column : columns) all.push_back(column.name());
  return all;
}

Text Table::title(size_t column) const {
  const std::string& name = columns[column].name();
  return name == std::to_string(column + 1) && !has_header ? tr("column {0}", name) : quote(name);
}

void Table::require_numbers(size_t column, const Text& remedy) const {
  if (const auto row = columns[column].first_word_row()) {
    throw error_at(place(*row, column),
                   tr("{0} is not a number, but {1} needs numbers. {2}",
                      quote(columns[column].text(*row)), title(column), remedy));
  }
}

}  // namespace workings
