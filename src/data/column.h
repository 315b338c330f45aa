#pragma once

#include <bit>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/strings.h"
#include "data/cell.h"
#include "data/declaration.h"
#include "data/short_decimal.h"
#include "data/spellings.h"

namespace workings {

// One column of a table. It holds each distinct spelling once, so that a label or a category
// stays as it was written; a column with thousands of distinct amounts drops their spellings.
class Column {
 public:
  // By default no spelling is dropped until this many rows, so the notation can still change.
  static constexpr size_t spelt_rows = 4096;

  explicit Column(std::string name, bool keep_spellings = false, Notation notation = {})
      : name_(std::move(name)), keep_spellings_(keep_spellings), notation_(std::move(notation)) {}

  void add(std::string_view cell);
  // The same, but quick for numbers. The `margin` of bytes before the cell must be readable.
  static constexpr size_t margin = short_decimal::window;
  void add_after_margin(std::string_view cell) {
    const double number = quick_mark_ == 0 ? NAN : parse_short_decimal(cell, quick_mark_);
    if (std::isnan(number) || (cell.size() > 1 && cell[0] == '0' && is_digit(cell[1])))
      return add(cell);
    if (numbers_.size() == numbers_.capacity()) make_room();
    numbers_.push_back(number);
    ++counts_[static_cast<size_t>(CellKind::number)];
  }
  void add(double number);
  void remove_last_row();
  Column without_rows() const;

  // These come before any row.
  void declare(Declaration declaration);
  void limit_spellings(size_t most) { most_spellings_ = most; }
  Declaration declaration() const { return declaration_; }

  // A cell as bytes for another rank. Adding it takes it from the front of the bytes.
  void pack(size_t row, std::string& bytes) const;
  void add_packed(std::string_view& bytes);

  const std::string& name() const { return name_; }
  size_t rows() const { return codes_.size() + numbers_.size(); }
  size_t count(CellKind kind) const { return counts_[static_cast<size_t>(kind)]; }
  size_t count_missing() const {
    return count(CellKind::missing) + count(CellKind::na) +
           (takes_gaps_as_words() ? 0 : count(CellKind::gap));
  }

  CellValue value(size_t row) const {
    const uint32_t code = code_at(row);
    return code == unspelt ? CellValue{unspelt_kind_, numbers_[row - codes_.size()]}
                           : values_[code];
  }
  double number(size_t row) const { return value(row).number; }
  bool is_missing(size_t row) const {
    const CellKind kind = value(row).kind;
    return kind > CellKind::gap || (kind == CellKind::gap && !takes_gaps_as_words());
  }
  std::string text(size_t row) const;
  // The number or NaN of each row, or of each of these.
  std::vector<double> numbers() const;
  std::vector<double> numbers(std::span<const uint32_t> rows) const;
  // For each row, a key that equal cells share, also on other ranks.
  std::vector<uint64_t> keys() const;
  // How often each text occurs among these rows; missing cells are not counted.
  std::map<std::string, size_t> count_texts(std::span<const uint32_t> rows) const;
  // Likewise for the cells of the kind `na` alone.
  std::map<std::string, size_t> count_na_words(std::span<const uint32_t> rows) const;
  size_t spellings() const { return spellings_.size(); }
  bool has_spelling(std::string_view cell) const { return code_of_.find(cell).has_value(); }

  // Whether its cells are names of things. If not, they are numbers or dates, and any other cell
  // is a stray.
  bool is_text() const;
  // Whether its numbers are codes, such as postcodes with leading zeros, and not amounts.
  bool has_codes() const;
  bool is_categorical() const { return is_text() || has_codes(); }
  bool has_dates() const;
  // The first cell that is neither missing nor of the `wanted` kind. With `takes_booleans`, true
  // and false are numbers.
  std::optional<size_t> first_stray_row(CellKind wanted, bool takes_booleans = false) const;

  const Notation& notation() const { return notation_; }
  // The notation that most of its clues point to. Categories give none.
  Notation apparent_notation() const;
  // Reads the cells again, with the open parts of its notation taken from this one.
  void settle(const Notation& notation);
  // Reads its words as numbers if they all have one unit, or as words again if they no longer do.
  void settle_unit(std::span<const std::string> known_units);

 private:
  static constexpr uint32_t unspelt = UINT32_MAX;
  static constexpr uint64_t quiet_nan = 0x7FF8'0000'0000'0000;

  uint32_t code_at(size_t row) const {
    if (row < codes_.size()) return codes_[row];
    const double number = numbers_[row - codes_.size()];
    return std::isnan(number) ? static_cast<uint32_t>(std::bit_cast<uint64_t>(number)) : unspelt;
  }
  void make_room();
  void read_again();
  uint32_t code_for(std::string_view cell);
  template <class Wanted>
  std::map<std::string, size_t> count_texts_if(std::span<const uint32_t> rows,
                                               const Wanted& is_wanted) const;
  size_t count_amounts() const;
  bool takes_gaps_as_words() const { return keep_spellings_ || is_text(); }

  std::string name_;
  bool keep_spellings_;
  Declaration declaration_;
  Notation notation_;
  size_t most_spellings_ = spelt_rows;
  SpellingCodes code_of_;
  std::vector<std::string> spellings_;
  std::vector<CellValue> values_;  // of each spelling
  std::vector<uint32_t> codes_;    // each row's spelling, up to the first that was dropped
  std::vector<double> numbers_;    // of the rows from there on; a NaN carries a spelling's code
  CellKind unspelt_kind_ = CellKind::number;
  // The decimal mark, once numbers lose their spellings. A line break stands for one that is open.
  char quick_mark_ = 0;
  std::array<size_t, cell_kinds> counts_{};
  std::array<size_t, cell_kinds> spelling_counts_{};
  std::array<size_t, clue_kinds> clues_{};
  size_t code_spellings_ = 0;
};

}  // namespace workings
