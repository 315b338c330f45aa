#pragma once

#include <bit>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/number_view.h"
#include "table/cell.h"
#include "table/declaration.h"
#include "table/dictionary.h"

namespace workings {

// One column of a table, dictionary-encoded: each distinct text is stored once, so that a label or
// a category stays as it was written. Once a numeric column has thousands of distinct texts, it
// stores further numbers as plain doubles.
class Column {
 public:
  // By default, at least this many rows keep their text, so the notation can change until then.
  static constexpr size_t dictionary_rows = 4096;

  explicit Column(std::string name, bool keeps_text = false, Notation notation = {})
      : name_(std::move(name)), keeps_text_(keeps_text), notation_(std::move(notation)) {}

  void add(std::string_view cell);
  void add(double number);
  void remove_last_row();
  Column without_rows() const;
  Column with_rows(std::span<const uint32_t> rows) const;

  // These give an empty column all its rows, which it reads in place wherever it can. So the
  // numbers or codes must outlive it. A code is the position of the cell's text.
  void borrow(NumberView numbers);
  void borrow(NumberView codes, const std::vector<std::string>& texts);
  std::optional<NumberView> borrowed_numbers() const {
    return borrowed_ && borrowed_->codes.empty() ? std::optional(borrowed_->cells) : std::nullopt;
  }

  // Call these before adding any row.
  void declare(Declaration declaration);
  void limit_dictionary(size_t most) { max_texts_ = most; }
  Declaration declaration() const { return declaration_; }

  const std::string& name() const { return name_; }
  size_t rows() const {
    return borrowed_ ? borrowed_->cells.size() : codes_.size() + numbers_.size();
  }
  size_t count(CellKind kind) const { return counts_[static_cast<size_t>(kind)]; }
  size_t count_missing() const {
    return count(CellKind::missing) + count(CellKind::na) +
           (placeholders_are_words() ? 0 : count(CellKind::placeholder));
  }

  CellValue value(size_t row) const {
    const Stored cell = stored_at(row);
    return cell.code == no_code ? CellValue{plain_kind_, cell.number} : values_[cell.code];
  }
  double number(size_t row) const { return value(row).number; }
  bool is_missing(size_t row) const {
    const CellKind kind = value(row).kind;
    return kind > CellKind::placeholder ||
           (kind == CellKind::placeholder && !placeholders_are_words());
  }
  std::string text(size_t row) const;
  // The number of every row, or of the given rows; NaN where there is none.
  std::vector<double> numbers() const;
  std::vector<double> numbers(std::span<const uint32_t> rows) const;
  // For each row, a hash key that equal cells share.
  std::vector<uint64_t> keys() const;
  // How often each text occurs among these rows; missing cells are not counted.
  std::map<std::string, size_t> count_texts(std::span<const uint32_t> rows) const;
  // Likewise for the cells of the kind `na` alone.
  std::map<std::string, size_t> count_na_words(std::span<const uint32_t> rows) const;
  // The position of the row's text among the distinct texts, unless it is a plain number.
  std::optional<uint32_t> text_code(size_t row) const {
    return code_at(row) == no_code ? std::nullopt : std::optional(code_at(row));
  }
  size_t distinct_texts() const { return texts_.size(); }
  bool has_text(std::string_view cell) const { return dictionary_.find(cell).has_value(); }

  // Whether its cells are names of things. If not, they are numbers or dates, and any other cell is
  // invalid.
  bool is_text() const;
  // Whether its numbers are codes, such as postcodes with leading zeros, rather than quantities.
  bool has_codes() const;
  bool is_categorical() const { return is_text() || has_codes(); }
  bool has_dates() const;
  // The first cell that is neither missing nor of the `wanted` kind. With `takes_booleans`, true
  // and false are numbers.
  std::optional<size_t> first_invalid_row(CellKind wanted, bool takes_booleans = false) const;

  const Notation& notation() const { return notation_; }
  // The notation that most of its cells hint at. A column of categories gives no hint.
  Notation likely_notation() const;
  // Takes the unknown parts of its notation from this one, and parses the cells again.
  void complete_notation(const Notation& notation);
  // Parses its words as numbers if they all share a unit, or as words again if they no longer do.
  void infer_unit(std::span<const std::string> known_units);

 private:
  static constexpr uint32_t no_code = UINT32_MAX;
  static constexpr uint64_t quiet_nan = 0x7FF8'0000'0000'0000;

  struct Stored {
    uint32_t code;
    double number = 0;  // if it has no code
  };
  struct Borrowed {
    NumberView cells;
    std::vector<uint32_t> codes;  // this column's code for each of the owner's; empty for numbers
    uint32_t missing = no_code;
  };

  Stored stored_at(size_t row) const {
    if (row < codes_.size()) return {codes_[row]};
    if (borrowed_) {
      const double cell = borrowed_->cells[row];
      if (std::isnan(cell)) return {borrowed_->missing};
      if (borrowed_->codes.empty()) return {no_code, cell};
      return {borrowed_->codes[static_cast<uint32_t>(cell)]};
    }
    const double number = numbers_[row - codes_.size()];
    if (!std::isnan(number)) return {no_code, number};
    return {static_cast<uint32_t>(std::bit_cast<uint64_t>(number))};
  }
  uint32_t code_at(size_t row) const { return stored_at(row).code; }
  bool add_plain_number(std::string_view cell);
  void add_coded(std::string_view cell);
  void make_room();
  void reparse();
  uint32_t code_for(std::string_view cell);
  template <class Wanted>
  std::map<std::string, size_t> count_texts_if(std::span<const uint32_t> rows,
                                               const Wanted& is_wanted) const;
  size_t count_numeric() const;
  bool placeholders_are_words() const { return keeps_text_ || is_text(); }

  std::string name_;
  bool keeps_text_;
  Declaration declaration_;
  Notation notation_;
  size_t max_texts_ = dictionary_rows;
  Dictionary dictionary_;
  std::vector<std::string> texts_;
  std::vector<CellValue> values_;     // of each text
  std::vector<uint32_t> codes_;       // of the rows before the first plain number
  std::vector<double> numbers_;       // of the later rows; a NaN's payload is a code
  std::optional<Borrowed> borrowed_;  // in place of those two
  CellKind plain_kind_ = CellKind::number;
  // The decimal mark for add_plain_number: 0 until numbers are stored plain, and '\n' while the
  // mark is unknown, so that only whole numbers pass.
  char fast_decimal_mark_ = 0;
  std::array<size_t, cell_kinds> counts_{};
  std::array<size_t, cell_kinds> text_counts_{};
  std::array<size_t, hint_kinds> hints_{};
  size_t code_texts_ = 0;
};

}  // namespace workings
