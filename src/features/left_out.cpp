#include "features/left_out.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.h"
#include "features/identifiers.h"
#include "features/levels.h"

namespace workings {
namespace {

constexpr size_t min_rows_to_judge = 20;

// How a numeric column changes from each row to the next, as fractions of all its steps.
struct Steps {
  double of_one = 0;
  double rising = 0;
  double falling = 0;

  explicit Steps(const std::vector<double>& values) {
    const double fraction = 1 / static_cast<double>(std::max<size_t>(2, values.size()) - 1);
    for (size_t i = 1; i < values.size(); ++i) {
      const double step = values[i] - values[i - 1];
      of_one += std::abs(step) == 1 ? fraction : 0;
      rising += step > 0 ? fraction : 0;
      falling += step < 0 ? fraction : 0;
    }
  }
};

std::vector<double> present_numbers(const Column& column, const Rows& rows) {
  std::vector<double> values = column.numbers(rows);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

bool is_whole(double value) { return value == std::floor(value); }
bool are_years(double low, double high) { return low >= 1500 && high <= 2100; }

// A serial number is whole, nearly always distinct, and either counts up (in the file's order or
// once sorted) or is named like an identifier.
bool is_serial_number(const std::string& name, std::vector<double> values) {
  if (values.empty()) return false;
  const auto [low, high] = std::ranges::minmax(values);
  const auto rows = static_cast<double>(values.size());
  const bool is_named = is_named_like_an_identifier(name);
  if (high - low + 1 < 0.85 * rows ||
      (!is_named && (are_years(low, high) || rows < min_rows_to_judge)))
    return false;
  const bool counts_up = Steps(values).of_one >= 0.5;
  if (!is_named && !counts_up && high - low > 2 * rows) return false;
  std::ranges::sort(values);
  const Steps sorted(values);
  return sorted.rising >= 0.85 && (is_named || counts_up || sorted.of_one >= 0.8);
}

// A quick test that spares most columns the sorting. It allows for rows that are repeated.
bool may_be_serial_number(const Column& column) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (size_t row = 0; row < column.rows(); ++row) {
    const double value = column.number(row);
    if (std::isnan(value)) continue;
    if (!is_whole(value)) return false;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  constexpr size_t max_repeats = 50;
  return is_named_like_an_identifier(column.name()) ||
         high - low + 1 >=
             static_cast<double>(std::max(min_rows_to_judge, column.rows() / max_repeats));
}

// Whether many whole numbers come in small, even steps. Sorted measurements leave uneven gaps.
bool has_even_steps(std::vector<double> values) {
  constexpr size_t min_values = 100;
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  if (values.size() < min_values) return false;
  const double mean = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
  size_t long_steps = 0;
  for (size_t i = 1; i < values.size(); ++i)
    long_steps += values[i] - values[i - 1] > 2 * mean ? 1 : 0;
  return 25 * long_steps < values.size();
}

// A time, or a number that is handed out in order, which only rises or falls.
bool follows_row_order(const Column& column, const std::vector<double>& values) {
  if (values.size() < min_rows_to_judge) return false;
  const Steps steps(values);
  if (std::min(steps.rising, steps.falling) > 0.02 * (steps.rising + steps.falling)) return false;
  if (column.has_dates()) return true;
  const auto [low, high] = std::ranges::minmax(values);
  return std::ranges::all_of(values, is_whole) && !are_years(low, high) &&
         (low >= std::max(10'000.0, 10 * (high - low)) || has_even_steps(values));
}

std::optional<LeftOut> judge_words(const Column& column) {
  const size_t present = column.rows() - column.count_missing();
  const size_t distinct = column.count_texts(all_rows(column.rows())).size();
  const bool mostly_differ =
      present >= min_rows_to_judge ? 2 * distinct > present : present >= 8 && distinct == present;
  if (!mostly_differ) return std::nullopt;
  const std::string example = column.text(column.first_invalid_row(CellKind::number).value_or(0));
  return LeftOut{Exclusion::free_text,
                 resembles_number(example) && !column.has_codes()
                     ? tr("cells such as {0} are not plain numbers or dates", quote(example))
                     : tr("it is an identifier or free text")};
}

}  // namespace

bool has_one_value(const Column& column) {
  if (column.is_categorical())
    return count_levels(column, all_rows(column.rows()), ColumnRole::input).counts.size() == 1;
  if (column.first_invalid_row(column.has_dates() ? CellKind::date : CellKind::number))
    return false;
  // Arithmetic in double precision leaves differences in the 13th digit or later. Storing a value
  // as a float changes its 8th digit, but always in the same way.
  constexpr double double_rounding = 1e-13;
  std::optional<double> first;
  for (size_t row = 0; row < column.rows(); ++row) {
    const double value = column.number(row);
    if (std::isnan(value)) continue;
    if (!first) first = value;
    if (value == *first) continue;
    const auto is_rounded = [](double exact, double rounded) {
      const auto single = static_cast<float>(std::clamp(exact, -1e38, 1e38));
      return std::abs(rounded - single) < std::abs(exact - single) / 2;
    };
    if ((is_whole(value) && is_whole(*first)) ||
        (std::abs(value - *first) > double_rounding * std::abs(*first) &&
         !is_rounded(value, *first) && !is_rounded(*first, value)))
      return false;
  }
  return first.has_value();
}

std::optional<LeftOut> reason_to_leave_out(const Column& column, const TableLayout& layout) {
  if (column.count_missing() == column.rows()) return LeftOut{Exclusion::empty, tr("it is empty")};
  if (column.declaration().role == Declaration::Role::unused)
    return LeftOut{Exclusion::declared, tr("the file's header says that it is no input")};
  // A column with one value and some missing cells is not constant: which cells are missing may be
  // informative.
  if (column.count_missing() == 0 && has_one_value(column))
    return LeftOut{Exclusion::constant, tr("it is {0} in every row", quote(column.text(0)))};
  if (column.is_categorical()) return judge_words(column);
  if (column.has_dates()) {
    if (const auto stray = column.first_invalid_row(CellKind::date))
      return LeftOut{Exclusion::ambiguous_dates,
                     describe_invalid_cell(column, *stray, CellKind::date)};
  } else if (column.first_invalid_row(CellKind::number)) {
    return std::nullopt;
  } else if (may_be_serial_number(column) &&
             is_serial_number(column.name(), present_numbers(column, layout.distinct_rows()))) {
    if (!is_named_like_an_identifier(column.name()) &&
        is_noisy_function_of(layout.target, column.numbers()))
      return std::nullopt;
    return LeftOut{Exclusion::serial_number, tr("it numbers the rows")};
  }
  if (layout.is_sorted_by_class &&
      follows_row_order(column, present_numbers(column, all_rows(column.rows())))) {
    return LeftOut{Exclusion::row_order,
                   tr("it only tells a row's place in the file, which is sorted by class")};
  }
  return std::nullopt;
}

}  // namespace workings
