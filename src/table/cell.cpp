#include "table/cell.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "table/dates.h"
#include "table/formatted_number.h"
#include "table/units.h"

namespace workings {
namespace {

constexpr size_t longest_date = 64;

// #DIV/0!, #NAME? and their like in any language, and LibreOffice's Err:502.
bool is_spreadsheet_error(std::string_view text) {
  const bool shouts = std::ranges::none_of(text, [](char c) { return c >= 'a' && c <= 'z'; });
  return (text.starts_with('#') && shouts && (text.ends_with('!') || text.ends_with('?'))) ||
         (text.starts_with("Err:") && parse_number(text.substr(4)));
}

bool is_usually_missing(std::string_view text) {
  return std::ranges::count(missing_marks, ascii_lowercase(text)) > 0 || is_spreadsheet_error(text);
}

CellValue read_word(std::string_view text, const Notation& notation) {
  static constexpr auto placeholders =
      name_list("-", "--", "---", "–", "—", ".", "..", "/", "none", "nil", "nat", "missing",
                "unknown", "无", "缺失", "未知", "空");
  constexpr size_t longest = 15;
  if (text.size() > longest) return {};
  const std::string lower = ascii_lowercase(text);
  if (lower == "true" || lower == "false") return {CellKind::word, lower == "true" ? 1.0 : 0.0};
  if (notation.missing) return {text.empty() ? CellKind::missing : CellKind::word};
  if (is_na_word(text)) return {CellKind::na};
  if (is_usually_missing(text)) return {CellKind::missing};
  return {std::ranges::count(placeholders, lower) > 0 ? CellKind::placeholder : CellKind::word};
}

std::optional<CellValue> as_number(std::string_view text, const Notation& notation) {
  if (notation.decimal) {
    const std::optional<double> number = parse_formatted_number(text, *notation.decimal);
    return number ? std::optional(CellValue{CellKind::number, *number}) : std::nullopt;
  }
  const std::optional<double> point = parse_formatted_number(text, Decimal::point);
  const std::optional<double> comma = parse_formatted_number(text, Decimal::comma);
  if (!point && !comma) return std::nullopt;
  if (!comma) return CellValue{CellKind::number, *point, NotationHint::point};
  if (!point) return CellValue{CellKind::number, *comma, NotationHint::comma};
  // 1.234 is 1.234 or 1234. The smaller reading is the one with a decimal point.
  if (point == comma || (std::abs(*point) < std::abs(*comma) && !notation.point_is_ambiguous))
    return CellValue{CellKind::number, *point};
  // Countries that write these currency signs first group thousands with commas.
  const auto comes_first = [&](std::string_view sign) { return text.find(sign) < 2; };
  if (!notation.point_is_ambiguous &&
      std::ranges::any_of(name_list("$", "£", "¥", "￥", "₹"), comes_first))
    return CellValue{CellKind::number, *point};
  return CellValue{CellKind::ambiguous_number};
}

std::optional<CellValue> as_date(std::string_view text, std::optional<DateOrder> order) {
  const std::optional<double> first = parse_date(text, order.value_or(DateOrder::dmy));
  const std::optional<double> second = order ? first : parse_date(text, DateOrder::mdy);
  if (!first && !second) return std::nullopt;
  if (!second) return CellValue{CellKind::date, *first, NotationHint::day_first};
  if (!first) return CellValue{CellKind::date, *second, NotationHint::month_first};
  return first == second ? CellValue{CellKind::date, *first} : CellValue{CellKind::ambiguous_date};
}

CellValue read_plain_cell(std::string_view text, const Notation& notation) {
  const size_t point = text.find('.');
  const bool is_settled = notation.decimal == Decimal::point || point == std::string_view::npos;
  // A point can only group thousands if exactly three digits follow it.
  const auto decimals = [&] {
    return std::ranges::find_if_not(text.substr(point + 1), is_digit) - (text.begin() + point + 1);
  };
  if (is_settled || (!notation.decimal && decimals() != 3)) {
    const std::optional<double> plain = parse_number(text);
    if (plain && std::isfinite(*plain))
      return {CellKind::number, *plain, is_settled ? NotationHint::none : NotationHint::point};
  }
  if (const auto number = as_number(text, notation)) return *number;
  if (text.size() <= longest_date) {
    if (const auto date = as_date(text, notation.date_order)) return *date;
  }
  return read_word(text, notation);
}

// For a cell that would otherwise be a word, such as "74 bhp". "null bhp" is missing.
CellValue read_with_unit(std::string_view text, const Notation& notation) {
  if (notation.unit == time_unit) {
    const std::optional<double> days = parse_time(text);
    return days ? CellValue{CellKind::number, *days} : CellValue{};
  }
  const std::optional<std::string_view> number = without_unit(text, notation.unit);
  const CellValue value = number ? read_plain_cell(*number, notation) : CellValue{};
  if (value.kind >= CellKind::placeholder) return {CellKind::placeholder};
  return value.kind == CellKind::number || value.kind == CellKind::ambiguous_number ? value
                                                                                    : CellValue{};
}

}  // namespace

std::vector<double> MissingWords::numbers() const {
  std::vector<double> found;
  for (const std::string& word : words) {
    if (const auto number = parse_number(word); number && std::isfinite(*number))
      found.push_back(*number);
  }
  return found;
}

CellValue read_cell(std::string_view text, const Notation& notation) {
  CellValue value = read_plain_cell(unmarked(text), notation);
  if (value.kind == CellKind::word && !notation.unit.empty())
    value = read_with_unit(text, notation);
  if (text.starts_with(text_marker) && value.kind > CellKind::placeholder)
    value.kind = CellKind::placeholder;
  if (!notation.missing) return value;
  const auto is_meant = [&](const std::string& word) {
    return word == unmarked(text) ||
           (value.kind == CellKind::number && parse_number(word) == value.number);
  };
  return std::ranges::any_of(notation.missing->words, is_meant) ? CellValue{CellKind::missing}
                                                                : value;
}

std::string as_text_cell(std::string_view text) {
  const bool needs_marker = !text.empty() && is_usually_missing(text);
  return std::string(needs_marker ? 1 : 0, text_marker).append(text);
}

bool is_na_word(std::string_view text) {
  return text.size() <= 4 && std::ranges::count(name_list("na", "n/a", "n.a.", "nan", "null"),
                                                ascii_lowercase(text)) > 0;
}

bool is_zero_padded(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && std::ranges::all_of(text, is_digit);
}

bool is_too_long_for_a_double(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  constexpr std::string_view two_to_the_53 = "9007199254740992";
  return std::pair(text.size(), text) > std::pair(two_to_the_53.size(), two_to_the_53) &&
         std::ranges::all_of(text, is_digit);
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
