#include "data/table.h"

#include <set>

#include "base/memory.h"
#include "base/strings.h"

namespace workings {

void Table::add_columns(const std::vector<std::string>& names,
                        const std::vector<std::string>& categorical, const Notation& notation) {
  std::set<std::string> spelt;
  for (const std::string& name : categorical) spelt.insert(folded(name));
  std::set<std::string> taken;
  for (const std::string& given : names) {
    const std::string number = std::to_string(columns.size() + 1);
    std::string name = has_header ? std::string(unmarked(given)) : number;
    if (name.empty()) name = "unnamed " + number;
    while (!taken.insert(name).second) name += " (" + number + ")";
    columns.emplace_back(name, spelt.contains(number) || spelt.contains(folded(name)), notation);
  }
}

void Table::add_line(size_t line, size_t cells) {
  lines.push_back(static_cast<uint32_t>(line));
  // There must be room for a quarter more. Asking is slow, so it is done for every 8 million cells.
  if (++rows % (1 + (size_t{8} << 20) / (cells + 1)) == 0)
    require_memory(static_cast<double>(rows * (cells + 1) * sizeof(double)) / 4);
}

bool Table::is_spare(size_t column) const {
  if (has_header && !columns[column].name().starts_with("unnamed ")) return false;
  const size_t filled = ranks->total(rows - columns[column].count(CellKind::missing) -
                                     columns[column].count(CellKind::na));
  return filled <= (has_header ? whole_rows() / 10 : 0);
}

std::optional<size_t> Table::find_by_name(std::string_view name) const {
  for (size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].name() == name) return c;
  }
  const std::string lower = folded(std::string(name));
  for (size_t c = 0; c < columns.size(); ++c) {
    if (folded(columns[c].name()) == lower) return c;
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
  if (!has_block() && !has_header) {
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

void Table::require_amounts(size_t column, const Text& remedy, CellKind wanted,
                            bool takes_booleans) const {
  const auto row = columns[column].first_stray_row(wanted, takes_booleans);
  if (!row) return;
  const Text stray = describe_stray(columns[column], *row, wanted);
  const CellKind kind = columns[column].value(*row).kind;
  if (kind == (wanted == CellKind::date ? CellKind::unclear_date : CellKind::unclear_number))
    throw error_at(place(*row, column), stray);
  throw error_at(place(*row, column),
                 tr("{0}, but {1} needs {2}. {3}", stray, title(column),
                    wanted == CellKind::date ? tr("dates") : tr("numbers"), remedy));
}

std::vector<size_t> all_columns(const Table& table) {
  std::vector<size_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Text describe_stray(const Column& column, size_t row, CellKind wanted) {
  const Text cell = quote(column.text(row));
  const CellKind kind = column.value(row).kind;
  if (wanted == CellKind::date) {
    return kind == CellKind::unclear_date
               ? tr("{0} may have the day or the month first; pass --date-order dmy or mdy", cell)
               : tr("{0} is not a date", cell);
  }
  if (kind == CellKind::unclear_number)
    return tr("{0} may have decimals or thousands; pass --decimal point or --decimal comma", cell);
  if (read_cell(column.text(row)).kind != CellKind::number) return tr("{0} is not a number", cell);
  return tr("{0} is not a number with --decimal {1}", cell,
            name_of(column.notation().decimal.value_or(Decimal::point)));
}

}  // namespace workings
