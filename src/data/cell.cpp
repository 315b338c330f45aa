#include "data/cell.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "data/amounts.h"
#include "data/dates.h"

namespace workings {
namespace {

constexpr size_t longest_date = 64;

// #DIV/0!, #NAME? and their like in any language, and LibreOffice's Err:502.
bool is_spreadsheet_error(std::string_view text) {
  const bool shouts = std::ranges::none_of(text, [](char c) { return c >= 'a' && c <= 'z'; });
  return (text.starts_with('#') && shouts && (text.ends_with('!') || text.ends_with('?'))) ||
         (text.starts_with("Err:") && parse_number(text.substr(4)));
}

CellKind kind_of_words(std::string_view text) {
  static constexpr auto gaps = name_list("-", "--", "---", "–", "—", ".", "..", "/", "none", "nil",
                                         "nat", "missing", "unknown", "无", "缺失", "未知", "空");
  constexpr size_t longest = 15;
  if (text.size() > longest) return CellKind::word;
  const std::string lower = ascii_lowercase(text);
  if (std::ranges::count(missing_marks, lower) > 0 || is_spreadsheet_error(text))
    return CellKind::missing;
  return std::ranges::count(gaps, lower) > 0 ? CellKind::gap : CellKind::word;
}

std::optional<CellValue> as_number(std::string_view text, const Notation& notation) {
  if (notation.decimal) {
    const std::optional<double> number = parse_amount(text, *notation.decimal);
    return number ? std::optional(CellValue{CellKind::number, *number}) : std::nullopt;
  }
  const std::optional<double> point = parse_amount(text, Decimal::point);
  const std::optional<double> comma = parse_amount(text, Decimal::comma);
  if (!point && !comma) return std::nullopt;
  if (!comma) return CellValue{CellKind::number, *point, Clue::point};
  if (!point) return CellValue{CellKind::number, *comma, Clue::comma};
  // Of two readings, the smaller has the decimal mark.
  if (point == comma || (std::abs(*point) < std::abs(*comma) && !notation.doubts_points))
    return CellValue{CellKind::number, *point};
  return CellValue{CellKind::unclear_number};
}

std::optional<CellValue> as_date(std::string_view text, std::optional<DateOrder> order) {
  const std::optional<double> first = parse_date(text, order.value_or(DateOrder::dmy));
  const std::optional<double> second = order ? first : parse_date(text, DateOrder::mdy);
  if (!first && !second) return std::nullopt;
  if (!second) return CellValue{CellKind::date, *first, Clue::day_first};
  if (!first) return CellValue{CellKind::date, *second, Clue::month_first};
  return first == second ? CellValue{CellKind::date, *first} : CellValue{CellKind::unclear_date};
}

}  // namespace

CellValue read_cell(std::string_view text, const Notation& notation) {
  if (notation.decimal == Decimal::point || text.find('.') == std::string_view::npos) {
    const std::optional<double> plain = parse_number(text);
    if (plain && std::isfinite(*plain)) return {CellKind::number, *plain};
  }
  if (const auto number = as_number(text, notation)) return *number;
  if (text.size() <= longest_date) {
    if (const auto date = as_date(text, notation.date_order)) return *date;
  }
  return {kind_of_words(text)};
}

std::string_view trimmed_widely(std::string_view text) {
  text = trimmed(text);
  if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) return text;
  for (size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : {"\u00a0", "\u3000"}) {
      if (text.starts_with(space)) text = trimmed(text.substr(space.size()));
      if (text.ends_with(space)) text = trimmed(text.substr(0, text.size() - space.size()));
    }
  }
  return text;
}

}  // namespace workings
