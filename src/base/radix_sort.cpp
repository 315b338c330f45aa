#include "base/radix_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace workings {
namespace {

// The keys are sorted by their leading digits. Few values share all of those without being equal.
constexpr size_t digit_bits = 11;
constexpr size_t digits = 3;
constexpr size_t ignored_bits = 64 - digits * digit_bits;
constexpr size_t min_values = 512;

// An integer that is in the same order as the number.
uint64_t leading_bits(double value) {
  const auto bits = std::bit_cast<int64_t>(value);
  return static_cast<uint64_t>(bits ^ ((bits >> 63) | INT64_MIN)) >> ignored_bits;
}

size_t digit_of(double value, size_t digit) {
  return leading_bits(value) >> digit * digit_bits & ((1U << digit_bits) - 1);
}

}  // namespace

void radix_sort(std::span<double> values) {
  if (values.size() < min_values) return std::sort(values.begin(), values.end());
  std::array<std::array<uint32_t, 1U << digit_bits>, digits> starts{};
  for (const double value : values) {
    for (size_t d = 0; d < digits; ++d) ++starts[d][digit_of(value, d)];
  }
  std::vector<double> spare(values.begin(), values.end());
  std::span<double> from = spare;
  std::span<double> to = values;
  static_assert(digits % 2 == 1, "the last pass must end in `values`");
  for (size_t d = 0; d < digits; ++d, std::swap(from, to)) {
    std::exclusive_scan(starts[d].begin(), starts[d].end(), starts[d].begin(), 0U);
    for (const double value : from) to[starts[d][digit_of(value, d)]++] = value;
  }
  for (auto at = values.begin(); (at = std::is_sorted_until(at, values.end())) != values.end();) {
    const auto differs = [own = leading_bits(*at)](double x) { return leading_bits(x) != own; };
    const auto first = std::find_if(std::reverse_iterator(at), values.rend(), differs).base();
    at = std::find_if(at, values.end(), differs);
    std::sort(first, at);
  }
}

}  // namespace workings
