#pragma once

#include "base/strings.h"
#include "data/cell.h"

namespace workings {

// A finite number as people write it: 1,234.5, 1 234,5, −5, (5), 5-, $5, or 5% for 0.05.
std::optional<double> parse_amount(std::string_view text, Decimal decimal);

// The same for -12.5 and its like, of up to 15 digits, several times faster. Those digits and the
// power of ten are exact in a double, so their quotient is rounded correctly.
inline std::optional<double> parse_short_decimal(std::string_view text, char mark) {
  static constexpr std::array<double, 16> tens{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs{1, -1};
  if (text.empty() || text.size() >= tens.size()) return std::nullopt;
  // Masks and not branches, since neither the sign nor the place of the mark can be foreseen.
  uint64_t digits = 0;
  size_t count = 0;
  size_t marks = 0;
  size_t decimals = 0;
  for (const char c : text) {
    const uint64_t digit = static_cast<uint8_t>(c - '0');
    const size_t is_one = digit <= 9 ? 1 : 0;
    digits += (9 * digits + digit) & -is_one;
    count += is_one;
    decimals += marks;
    marks += c == mark ? 1 : 0;
  }
  const size_t negative = text[0] == '-' ? 1 : 0;
  if (count == 0 || marks > 1 || count + marks + negative != text.size()) return std::nullopt;
  return signs[negative] * (static_cast<double>(static_cast<int64_t>(digits)) / tens[decimals]);
}

}  // namespace workings
