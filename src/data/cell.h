#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/names.h"

// What one cell's text means.
namespace workings {

enum class Decimal : uint8_t { point, comma };
constexpr auto names_of(Decimal) { return name_list("point", "comma"); }

enum class DateOrder : uint8_t { dmy, mdy };
constexpr auto names_of(DateOrder) { return name_list("dmy", "mdy"); }

// How numbers and dates are written. While a part is open, a cell that can be read in only one way
// is read in that way.
struct Notation {
  std::optional<Decimal> decimal;
  std::optional<DateOrder> date_order;
  bool doubts_points = false;  // whether 1.234 may mean 1234

  bool operator==(const Notation&) const = default;
};

enum class CellKind : uint8_t {
  number,
  date,            // its number is the days since 1970 began
  unclear_number,  // such as 1,234
  unclear_date,    // such as 01/02/2024
  word,
  gap,  // such as - or None: missing among numbers, and a word among words
  missing
};
inline constexpr size_t cell_kinds = 7;
constexpr bool is_amount(CellKind kind) { return kind < CellKind::word; }
constexpr bool is_word(CellKind kind) { return kind == CellKind::word || kind == CellKind::gap; }

// What a cell shows of an open notation.
enum class Clue : uint8_t { none, point, comma, day_first, month_first };
inline constexpr size_t clue_kinds = 5;

// In any mix of capitals.
inline constexpr auto missing_marks =
    name_list("", "?", "na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "\\n", "#n/a", "#na",
              "#n/a n/a", "#n/d", "#nv", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan");

struct CellValue {
  CellKind kind = CellKind::word;
  double number = NAN;  // of a number or a date
  Clue clue = Clue::none;
};

CellValue read_cell(std::string_view text, const Notation& notation = {});

// Also of no-break and ideographic spaces.
std::string_view trimmed_widely(std::string_view text);

// The same, but quick for a cell that starts and ends with a plain character.
inline std::string_view trimmed_cell(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x80; };
  return text.empty() || (is_plain(text.front()) && is_plain(text.back())) ? text
                                                                           : trimmed_widely(text);
}

}  // namespace workings
