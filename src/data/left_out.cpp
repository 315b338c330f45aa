// Columns that there is nothing to learn from.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.h"
#include "data/inputs.h"
#include "data/levels.h"

namespace workings {
namespace {

constexpr size_t least_rows_to_judge = 20;

bool named_like_an_identifier(const std::string& name) {
  const std::string lower = ascii_lowercase(name);
  const size_t gap = lower.find_last_of(" _.-");
  const std::string last_word = gap == std::string::npos ? lower : lower.substr(gap + 1);
  return last_word == "id" || name.ends_with("Id") || name.ends_with("ID") || lower == "index" ||
         lower == "unnamed 1" || lower.starts_with("unnamed: 0") || name.ends_with("编号") ||
         name.ends_with("序号");
}

bool is_serial_number(const Column& column) {
  if (column.count(CellKind::number) < column.rows()) return false;
  if (named_like_an_identifier(column.name())) {
    std::set<double> seen;
    for (size_t row = 0; row < column.rows(); ++row) {
      const double value = column.number(row);
      if (value != std::floor(value) || !seen.insert(value).second) return false;
    }
    return true;
  }
  const double first = column.number(0);
  if (column.rows() < least_rows_to_judge || (first != 0 && first != 1)) return false;
  for (size_t row = 0; row < column.rows(); ++row) {
    if (column.number(row) != first + static_cast<double>(row)) return false;
  }
  return true;
}

}  // namespace

Text reason_to_leave_out(const Column& column, const Rows& rows) {
  const size_t present = std::ranges::count_if(rows, [&](Row r) { return !column.is_missing(r); });
  if (present == 0) return tr("it is empty");
  if (column.has_dates()) {
    const std::optional<size_t> stray = column.first_stray_row(CellKind::date);
    return stray ? describe_stray(column, *stray, CellKind::date) : Text();
  }
  if (!column.is_text()) return is_serial_number(column) ? tr("it numbers the rows") : Text();
  const size_t distinct = column.count_texts(rows).size();
  const bool mostly_differ =
      present >= least_rows_to_judge ? 2 * distinct > present : present >= 8 && distinct == present;
  if (!mostly_differ) return {};
  const std::string example = column.text(column.first_stray_row(CellKind::number).value_or(0));
  return resembles_amount(example)
             ? tr("cells such as {0} are not plain numbers or dates", quote(example))
             : tr("it is an identifier or free text");
}

}  // namespace workings
