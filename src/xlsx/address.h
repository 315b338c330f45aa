#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace workings {

// A spreadsheet's cell, counted from 0.
struct Address {
  size_t row = 0;
  size_t col = 0;
  auto operator<=>(const Address&) const = default;

  // "B3", or "$B$3"
  std::string name(bool fixed = false) const {
    std::string letters;
    for (size_t n = col + 1; n > 0; n = (n - 1) / 26)
      letters.insert(0, 1, static_cast<char>('A' + (n - 1) % 26));
    return fixed ? "$" + letters + "$" + std::to_string(row + 1)
                 : letters + std::to_string(row + 1);
  }

  // Takes either form.
  static std::optional<Address> parse(std::string_view name) {
    constexpr size_t most_rows = 1 << 20;
    constexpr size_t most_columns = 1 << 14;
    Address counts;
    for (const char c : name) {
      if (c >= 'A' && c <= 'Z' && counts.row == 0) {
        counts.col = 26 * counts.col + (c - 'A' + 1);
      } else if (c >= '0' && c <= '9') {
        counts.row = 10 * counts.row + (c - '0');
      } else if (c != '$') {
        return std::nullopt;
      }
      if (counts.row > most_rows || counts.col > most_columns) return std::nullopt;
    }
    if (counts.row == 0 || counts.col == 0) return std::nullopt;
    return Address{counts.row - 1, counts.col - 1};
  }
};

// A rectangle of cells, with both corners in it.
struct Area {
  std::string tab;
  Address first;
  Address last;

  std::string name() const { return "'" + tab + "'!" + first.name(true) + ":" + last.name(true); }
};

}  // namespace workings
