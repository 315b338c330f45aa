#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/names.h"

namespace workings {

enum class CellKind : uint8_t { number, word, missing };

struct CellValue {
  CellKind kind;
  double number;  // NaN unless the kind is number
};

CellValue read_cell(std::string_view text);

// One column of a table. It holds each distinct spelling once, so that a label or a category
// stays as it was written; a column with thousands of distinct numbers drops their spellings.
class Column {
 public:
  explicit Column(std::string name, bool keep_spellings = false)
      : name_(std::move(name)), keep_spellings_(keep_spellings) {}

  void add(std::string_view cell);

  const std::string& name() const { return name_; }
  size_t rows() const { return codes_.size(); }
  size_t count(CellKind kind) const { return counts_[static_cast<size_t>(kind)]; }

  CellValue value(size_t row) const {
    return codes_[row] == unspelt ? CellValue{CellKind::number, numbers_[row]}
                                  : values_[codes_[row]];
  }
  double number(size_t row) const { return value(row).number; }
  bool is_missing(size_t row) const { return value(row).kind == CellKind::missing; }
  std::string text(size_t row) const;

  // Whether its cells are names of things. If not, they are numbers, and any word is a stray.
  bool is_text() const;
  std::optional<size_t> first_word_row() const;

 private:
  struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
  };
  static constexpr uint32_t unspelt = UINT32_MAX;

  std::string name_;
  bool keep_spellings_;
  std::unordered_map<std::string, uint32_t, TextHash, std::equal_to<>> code_of_;
  std::vector<std::string> spellings_;
  std::vector<CellValue> values_;  // of each spelling
  std::vector<uint32_t> codes_;    // each row's spelling, or `unspelt`
  std::vector<double> numbers_;    // by row, up to the last unspelt one
  std::array<size_t, 3> counts_{};
  std::array<size_t, 3> spelling_counts_{};
};

}  // namespace workings
