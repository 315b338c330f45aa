#include "files/footer.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

bool names_a_total(std::string_view cell) {
  static constexpr auto words =
      name_list("total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "average",
                "合计", "总计", "总和", "平均");
  return cell.size() < 12 && !is_digit(cell.back()) &&
         std::ranges::count(words, ascii_lowercase(cell)) > 0;
}

size_t first_filled(Fields fields) {
  return std::ranges::find_if_not(fields, &std::string_view::empty) - fields.begin();
}

// The sum of the column's first rows.
double sum_of_first(const Column& column, size_t rows) {
  double sum = 0;
  for (size_t row = 0; row < rows; ++row)
    sum += std::isnan(column.number(row)) ? 0 : column.number(row);
  return sum;
}

bool is_sum_or_mean(std::string_view cell, const Column& column) {
  constexpr double rounding = 0.01;
  const double value = read_cell(cell, column.notation()).number;
  const double sum = sum_of_first(column, column.rows());
  const auto is_near = [&](double exact) {
    return std::abs(value - exact) <= rounding * std::abs(exact);
  };
  return is_near(sum) || is_near(sum / static_cast<double>(column.count(CellKind::number)));
}

}  // namespace

bool resembles_footer(Fields fields) {
  const size_t c = first_filled(fields);
  return names_a_total(fields[c]) ||
         (extent_of(fields) == c + 1 && read_cell(fields[c]).kind == CellKind::word);
}

bool is_footer(Fields fields, const Table& table, bool is_whole) {
  const size_t first = first_filled(fields);
  const size_t width = table.columns.size();
  if (first >= width || width < 2 || (is_whole && table.rows == 0)) return false;
  const Column& own = table.columns[first];
  if (fields.size() < width) return true;
  if (!names_a_total(fields[first])) return !own.is_text() && width > 2;
  if (own.has_text(fields[first])) return false;
  if (!own.is_text() || !is_whole) return true;
  for (size_t c = first + 1; c < width; ++c) {
    if (is_sum_or_mean(fields[c], table.columns[c])) return true;
  }
  return false;
}

void skip_last_row_of_sums(Table& table) {
  constexpr size_t min_rows = 5;
  if (table.rows < min_rows) return;
  const size_t last = table.rows - 1;
  size_t sums = 0;
  for (const Column& column : table.columns) {
    const double value = column.number(last);
    if (column.value(last).kind != CellKind::number || value == 0) continue;
    if (std::abs(sum_of_first(column, last) - value) > 1e-6 * std::abs(value)) return;
    // A column of zeros with one other cell adds up to that cell by chance.
    if (std::ranges::count(column.numbers(), value) == 1) ++sums;
  }
  if (sums < 2) return;
  table.notes.emplace_back(NoteCode::rows_skipped,
                           tr("{0}: skipped line {1}, which holds the sums of the rows above it",
                              table.file, table.lines[last]));
  for (Column& column : table.columns) column.remove_last_row();
  table.lines.pop_back();
  --table.rows;
}

}  // namespace workings
