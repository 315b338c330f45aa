#include "table/table.h"

#include <algorithm>
#include <set>

#include "base/memory.h"
#include "base/strings.h"

namespace workings {

namespace {

size_t dictionary_rows_for(size_t width) {
  constexpr size_t max_texts = 1 << 17;
  return std::clamp<size_t>(max_texts / std::max<size_t>(1, width), 12, Column::dictionary_rows);
}

std::monostate rows_of_block(std::monostate, const Rows&) { return {}; }

SparseRows<double> rows_of_block(const SparseRows<double>& all, const Rows& rows) {
  SparseRows<double> some{.width = all.width};
  for (const Row row : rows) {
    for (size_t e = all.starts[row]; e < all.starts[row + 1]; ++e) {
      some.indices.push_back(all.indices[e]);
      some.values.push_back(all.values[e]);
    }
    some.starts.push_back(some.values.size());
  }
  return some;
}

Images rows_of_block(Images images, const Rows& rows) {
  std::vector<uint8_t> bytes(rows.size() * images.pixels);
  for (size_t r = 0; r < rows.size(); ++r)
    std::copy_n(&(*images.bytes)[rows[r] * images.pixels], images.pixels,
                &bytes[r * images.pixels]);
  images.bytes = std::make_shared<const std::vector<uint8_t>>(std::move(bytes));
  return images;
}

}  // namespace

Table Table::with_rows(const Rows& wanted) const {
  Table some{file, format, delimiter, sheet, has_header, wanted.size()};
  for (const Column& column : columns) some.columns.push_back(column.with_rows(wanted));
  std::visit([&](const auto& own) { some.block = rows_of_block(own, wanted); }, block);
  for (size_t r = 0; !lines.empty() && r < wanted.size(); ++r)
    some.lines.push_back(lines[wanted[r]]);
  return some;
}

size_t Table::dictionary_rows() const { return dictionary_rows_for(columns.size()); }

void Table::add_columns(const std::vector<std::string>& names,
                        const std::vector<std::string>& categorical, const Notation& notation) {
  const std::set<std::string_view> given_names(names.begin(), names.end());
  std::set<std::string> categorical_names;
  std::set<std::string> loosely_categorical;
  for (const std::string& name : categorical) {
    categorical_names.insert(name);
    if (!given_names.contains(name) && is_word(read_cell(name).kind))
      loosely_categorical.insert(loosely_folded(name));
  }
  std::set<std::string> taken;
  const size_t width = columns.size() + names.size();
  if (columns.empty()) columns.reserve(width + 1);
  for (const std::string& given : names) {
    const std::string number = std::to_string(columns.size() + 1);
    std::string name = has_header ? std::string(unmarked(given)) : number;
    if (name.empty()) name = "unnamed " + number;
    while (!taken.insert(name).second) name += " (" + number + ")";
    const bool is_categorical = categorical_names.contains(number) ||
                                categorical_names.contains(name) ||
                                loosely_categorical.contains(loosely_folded(name));
    columns.emplace_back(name, is_categorical, notation);
    // The labels are usually the first or last column, and must keep their text.
    if (columns.size() > 1 && columns.size() < width)
      columns.back().limit_dictionary(dictionary_rows_for(width));
  }
}

Text Table::delimiter_name() const {
  if (is_aligned) return tr("runs of spaces");
  return delimiter == '\t' ? tr("tabs") : quote({&delimiter, 1});
}

void Table::add_line(size_t line, size_t cells) {
  lines.push_back(static_cast<uint32_t>(line));
  // Checks that the table could grow by a quarter. The check is slow, so it runs once in 8 million
  // cells.
  if (++rows % (1 + (size_t{8} << 20) / (cells + 1)) == 0)
    require_memory(static_cast<double>(rows * (cells + 1) * sizeof(double)) / 4);
}

bool Table::is_spare(size_t column) const {
  if (has_header && !columns[column].name().starts_with("unnamed ")) return false;
  const size_t filled =
      rows - columns[column].count(CellKind::missing) - columns[column].count(CellKind::na);
  return filled <= (has_header ? rows / 10 : 0);
}

std::optional<size_t> Table::find_by_name(std::string_view name) const {
  for (size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].name() == name) return c;
  }
  const std::string lower = case_folded(std::string(name));
  for (size_t c = 0; c < columns.size(); ++c) {
    if (case_folded(columns[c].name()) == lower) return c;
  }
  const std::string key = loosely_folded(lower);
  const auto is_alike = [&](const Column& own) { return loosely_folded(own.name()) == key; };
  if (parse_number(name) || std::ranges::count_if(columns, is_alike) != 1) return std::nullopt;
  return std::ranges::find_if(columns, is_alike) - columns.begin();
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

void Table::require_numeric(size_t column, const Text& remedy, CellKind wanted,
                            bool takes_booleans) const {
  const auto row = columns[column].first_invalid_row(wanted, takes_booleans);
  if (!row) return;
  const Text reason = describe_invalid_cell(columns[column], *row, wanted);
  const CellKind kind = columns[column].value(*row).kind;
  if (kind == (wanted == CellKind::date ? CellKind::ambiguous_date : CellKind::ambiguous_number))
    throw error_at(place(*row, column), reason);
  throw error_at(place(*row, column),
                 tr("{0}, but {1} needs {2}. {3}", reason, title(column),
                    wanted == CellKind::date ? tr("dates") : tr("numbers"), remedy));
}

std::vector<size_t> all_columns(const Table& table) {
  std::vector<size_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Text describe_invalid_cell(const Column& column, size_t row, CellKind wanted) {
  const Text cell = quote(column.text(row));
  const CellKind kind = column.value(row).kind;
  if (wanted == CellKind::date) {
    return kind == CellKind::ambiguous_date
               ? tr("{0} may have the day or the month first; pass --date-order dmy or mdy", cell)
               : tr("{0} is not a date", cell);
  }
  if (kind == CellKind::ambiguous_number)
    return tr("{0} may have decimals or thousands; pass --decimal point or --decimal comma", cell);
  if (read_cell(column.text(row)).kind != CellKind::number) return tr("{0} is not a number", cell);
  return tr("{0} is not a number with --decimal {1}", cell,
            name_of(column.notation().decimal.value_or(Decimal::point)));
}

}  // namespace workings
