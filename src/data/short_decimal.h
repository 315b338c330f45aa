#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

// Reads all the characters of a number at once, as the bytes of one integer. A loop over them would
// be most of the time of reading a table, since no processor can foresee where it ends.
namespace workings {
namespace short_decimal {

static_assert(std::endian::native == std::endian::little);
using Bytes = __uint128_t;
inline constexpr size_t window = sizeof(Bytes);

constexpr Bytes in_each_byte(uint8_t byte) { return ~Bytes{} / 0xFF * byte; }

// Masks for so many of the last bytes.
inline constexpr auto last = [] {
  std::array<Bytes, window> masks{};
  for (size_t count = 1; count < window; ++count) masks[count] = ~Bytes{} << 8 * (window - count);
  return masks;
}();

// The top bit of each such byte.
constexpr Bytes over_nine(Bytes bytes) {
  return ((bytes + in_each_byte(0x7F - 9)) | bytes) & in_each_byte(0x80);
}

// Joins neighbours into numbers of two digits, then four, then eight.
constexpr uint64_t join_digits(uint64_t digits) {
  digits = (digits * (1 + (10 << 8)) >> 8) & 0x00FF'00FF'00FF'00FF;
  digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000'FFFF'0000'FFFF;
  return digits * (1 + (uint64_t{10'000} << 32)) >> 32;
}

}  // namespace short_decimal

// As parse_amount, but only for -12.5 and its like, of up to 15 characters after the sign. Those
// digits and the power of ten are exact in a double, so their quotient is rounded correctly. Other
// text gives NaN. The `window` of bytes that ends with the text must be readable.
[[gnu::always_inline]] inline double parse_short_decimal(std::string_view text, char mark) {
  using namespace short_decimal;
  static constexpr std::array<double, window> tens{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs{1, -1};
  if (text.empty()) return NAN;
  const size_t negative = text[0] == '-' ? 1 : 0;
  const size_t size = text.size() - negative;
  if (size == 0 || size >= window) return NAN;
  Bytes digits = 0;
  std::memcpy(&digits, text.data() + text.size() - window, window);
  digits = (digits ^ in_each_byte('0')) & last[size];
  size_t decimals = 0;
  if (const Bytes others = over_nine(digits); others != 0) {
    const auto last_half = static_cast<uint64_t>(others >> 64);
    decimals = last_half != 0 ? std::countl_zero(last_half) / 8
                              : 8 + std::countl_zero(static_cast<uint64_t>(others)) / 8;
    digits = (digits << 8 & ~last[decimals]) | (digits & last[decimals]);
    if (over_nine(digits) != 0 || text[text.size() - 1 - decimals] != mark || size == 1) return NAN;
  }
  const auto number =
      static_cast<int64_t>(100'000'000 * join_digits(static_cast<uint64_t>(digits)) +
                           join_digits(static_cast<uint64_t>(digits >> 64)));
  return signs[negative] * (static_cast<double>(number) / tens[decimals]);
}

}  // namespace workings
