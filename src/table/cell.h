#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.h"

// What one cell's text means.
namespace workings {

enum class Decimal : uint8_t { point, comma };
constexpr auto names_of(Decimal) { return name_list("point", "comma"); }

enum class DateOrder : uint8_t { dmy, mdy };
constexpr auto names_of(DateOrder) { return name_list("dmy", "mdy"); }

// What --missing lists, in place of the usual words for a missing cell.
struct MissingWords {
  std::vector<std::string> words;

  std::vector<double> numbers() const;  // those that are numbers, such as -999
  bool operator==(const MissingWords&) const = default;
};

// How numbers and dates are written. While `decimal` or `date_order` is still unknown, a cell that
// has only one possible reading gets that reading.
struct Notation {
  std::optional<Decimal> decimal;
  std::optional<DateOrder> date_order;
  bool point_is_ambiguous = false;  // whether 1.234 may mean 1234
  std::optional<MissingWords> missing;
  std::string unit;  // that may follow a number; see units.h

  bool operator==(const Notation&) const = default;
};

enum class CellKind : uint8_t {
  number,
  date,              // its number is the days since 1970-01-01
  ambiguous_number,  // such as 1,234
  ambiguous_date,    // such as 01/02/2024
  word,
  placeholder,  // such as - or None: missing among numbers, and a word among words
  na,           // such as NA: missing, unless count_levels finds that it is a category
  missing
};
inline constexpr size_t cell_kinds = 8;
constexpr bool is_number_or_date(CellKind kind) { return kind < CellKind::word; }
constexpr bool is_word(CellKind kind) {
  return kind == CellKind::word || kind == CellKind::placeholder;
}

// What a cell reveals about a notation that is still unknown.
enum class NotationHint : uint8_t { none, point, comma, day_first, month_first };
inline constexpr size_t hint_kinds = 5;

// The texts that mean a missing value, in any letter case.
inline constexpr auto missing_marks =
    name_list("", "?", "na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "\\n", "#n/a", "#na",
              "#n/a n/a", "#n/d", "#nv", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan");

struct CellValue {
  CellKind kind = CellKind::word;
  double number = NAN;  // of a number or a date; 1 and 0 for the words true and false
  NotationHint hint = NotationHint::none;
};

// A prefix for a cell that is known to be text, such as a quoted "NA", so that a text column does
// not take it as missing. No file's text can hold this character.
inline constexpr char text_marker = '\0';
constexpr std::string_view unmarked(std::string_view cell) {
  return cell.substr(cell.starts_with(text_marker) ? 1 : 0);
}
// Adds the marker if the text would otherwise be read as missing.
std::string as_text_cell(std::string_view text);

// NA, N/A, n.a., NaN or null, in any letter case.
bool is_na_word(std::string_view text);

// A code is a whole number that a double would not preserve: 007, or 19 digits.
bool is_zero_padded(std::string_view text);
bool is_too_long_for_a_double(std::string_view text);
inline bool is_code(std::string_view text) {
  return is_zero_padded(text) || is_too_long_for_a_double(text);
}

CellValue read_cell(std::string_view text, const Notation& notation = {});

// Like `trimmed`, but also removes no-break and ideographic spaces.
std::string_view trimmed_widely(std::string_view text);

// The same, with a fast path for a cell that starts and ends with visible ASCII.
inline std::string_view trimmed_cell(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x80; };
  return text.empty() || (is_plain(text.front()) && is_plain(text.back())) ? text
                                                                           : trimmed_widely(text);
}

}  // namespace workings
