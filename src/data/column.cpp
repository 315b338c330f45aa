#include "data/column.h"

#include <cstring>

#include "base/memory.h"
#include "base/strings.h"
#include "data/dates.h"

namespace workings {
namespace {

template <class Enum, size_t size>
size_t& tally(std::array<size_t, size>& counts, Enum which) {
  return counts[static_cast<size_t>(which)];
}

}  // namespace

uint32_t Column::code_for(std::string_view cell) {
  if (const auto code = code_of_.find(cell)) return *code;
  // An accent may be a character of its own, and the word is still the same.
  const auto fresh = static_cast<uint32_t>(spellings_.size());
  const uint32_t code = code_of_.add(cell, code_of_.add(composed(cell), fresh));
  if (code != fresh) return code;
  spellings_.emplace_back(cell);
  values_.push_back(read_cell(cell, notation_));
  ++tally(spelling_counts_, values_.back().kind);
  ++tally(clues_, values_.back().clue);
  return code;
}

// Doubling would copy each number once more, and room that is never used costs nothing.
void Column::make_room() {
  std::vector<double> roomier;
  roomier.reserve((rows() < 1 << 24 ? 4 : 2) * rows());
  // A shorter column would leave most of a huge page empty.
  if (rows() >= 1 << 18) prefer_huge_pages(roomier.data(), roomier.capacity() * sizeof(double));
  roomier.assign(numbers_.begin(), numbers_.end());
  numbers_ = std::move(roomier);
}

void Column::add(std::string_view cell) {
  if (numbers_.empty() && spellings_.size() >= spelt_rows)
    unspelt_kind_ = has_dates() ? CellKind::date : CellKind::number;
  if (!keep_spellings_ && spellings_.size() >= spelt_rows &&
      count(unspelt_kind_) > count(CellKind::word)) {
    if (const CellValue value = read_cell(cell, notation_); value.kind == unspelt_kind_) {
      ++tally(clues_, value.clue);
      if (value.kind == CellKind::number)
        quick_mark_ = !notation_.decimal ? '\n' : notation_.decimal == Decimal::point ? '.' : ',';
      return add(value.number);
    }
  }
  const uint32_t code = code_for(cell);
  ++tally(counts_, values_[code].kind);
  if (numbers_.empty()) return codes_.push_back(code);
  numbers_.push_back(std::bit_cast<double>(quiet_nan | code));
}

void Column::add(double number) {
  if (!std::isfinite(number)) return add(spell(number));
  numbers_.push_back(number);
  ++tally(counts_, unspelt_kind_);
}

// A number that has lost its spelling goes as itself. Any other cell goes as a NaN that carries the
// length of its text, and then the text.
void Column::pack(size_t row, std::string& bytes) const {
  const bool is_bare = code_at(row) == unspelt && unspelt_kind_ == CellKind::number;
  const std::string cell = is_bare ? "" : text(row);
  const double head = is_bare ? number(row) : std::bit_cast<double>(quiet_nan | cell.size());
  bytes.append(reinterpret_cast<const char*>(&head), sizeof(head)).append(cell);
}

void Column::add_packed(std::string_view& bytes) {
  double head = 0;
  std::memcpy(&head, bytes.data(), sizeof(head));
  bytes.remove_prefix(sizeof(head));
  if (!std::isnan(head)) return unspelt_kind_ == CellKind::number ? add(head) : add(spell(head));
  const size_t length = std::bit_cast<uint64_t>(head) & ~quiet_nan;
  add(bytes.substr(0, length));
  bytes.remove_prefix(length);
}

std::string Column::text(size_t row) const {
  if (const uint32_t code = code_at(row); code != unspelt) return spellings_[code];
  return unspelt_kind_ == CellKind::date ? spell_date(number(row)) : spell(number(row));
}

std::map<std::string, size_t> Column::count_texts(std::span<const uint32_t> rows) const {
  std::map<std::string, size_t> counts;
  std::vector<std::pair<size_t, size_t>> uses(spellings_.size());  // how many, and in which row
  for (const size_t row : rows) {
    if (const uint32_t code = code_at(row); code != unspelt) {
      uses[code] = {uses[code].first + 1, row};
    } else {
      ++counts[text(row)];
    }
  }
  for (const auto& [count, row] : uses) {
    if (count > 0 && !is_missing(row)) counts[text(row)] += count;
  }
  return counts;
}

size_t Column::count_amounts() const {
  return rows() - count(CellKind::word) - count(CellKind::gap) - count(CellKind::missing);
}

bool Column::is_text() const {
  const size_t words = count(CellKind::word);
  const size_t amounts = count_amounts();
  if (words > amounts || (amounts == 0 && count(CellKind::gap) > 0)) return true;
  // Too many words to be slips, and either a few codes (0, 1, 2, 3+) or serials (113803, A/5
  // 21171).
  const bool frequent = words >= 20 && words * 20 >= amounts;
  const size_t different_words = spelling_counts_[static_cast<size_t>(CellKind::word)];
  return frequent && (values_.size() - different_words <= 10 || different_words >= 20);
}

bool Column::has_dates() const {
  return 2 * (count(CellKind::date) + count(CellKind::unclear_date)) > count_amounts() &&
         !is_text();
}

std::optional<size_t> Column::first_stray_row(CellKind wanted) const {
  if (count(wanted) + count(CellKind::gap) + count(CellKind::missing) == rows())
    return std::nullopt;
  for (size_t row = 0;; ++row) {
    if (const CellKind kind = value(row).kind; kind != wanted && kind < CellKind::gap) return row;
  }
}

Notation Column::apparent_notation() const {
  Notation apparent;
  if (takes_gaps_as_words()) return apparent;
  const auto& [none, points, commas, days_first, months_first] = clues_;
  if (points + commas > 0) apparent.decimal = points >= commas ? Decimal::point : Decimal::comma;
  if (days_first + months_first > 0)
    apparent.date_order = days_first >= months_first ? DateOrder::dmy : DateOrder::mdy;
  return apparent;
}

void Column::settle(const Notation& notation) {
  const Notation before = notation_;
  if (!notation_.decimal) notation_.decimal = notation.decimal;
  if (!notation_.date_order) notation_.date_order = notation.date_order;
  notation_.doubts_points |= notation.doubts_points;
  if (notation_ == before) return;
  quick_mark_ = 0;
  spelling_counts_ = counts_ = {};
  for (size_t code = 0; code < values_.size(); ++code) {
    values_[code] = read_cell(spellings_[code], notation_);
    ++tally(spelling_counts_, values_[code].kind);
  }
  for (size_t row = 0; row < rows(); ++row) ++tally(counts_, value(row).kind);
}

}  // namespace workings
