#include "data/column.h"

#include <algorithm>
#include <cstring>

#include "base/hash.h"
#include "base/memory.h"
#include "base/strings.h"
#include "data/dates.h"
#include "data/units.h"

namespace workings {
namespace {

template <class Enum, size_t size>
size_t& tally(std::array<size_t, size>& counts, Enum which) {
  return counts[static_cast<size_t>(which)];
}

}  // namespace

Column Column::without_rows() const {
  Column empty(name_, keep_spellings_, notation_);
  empty.declaration_ = declaration_;
  empty.most_spellings_ = most_spellings_;
  return empty;
}

void Column::declare(Declaration declaration) {
  declaration_ = declaration;
  keep_spellings_ |= declaration.type == Declaration::Type::categorical;
}

uint32_t Column::code_for(std::string_view cell) {
  if (const auto code = code_of_.find(cell)) return *code;
  // An accent may be a character of its own, and the word is still the same.
  const auto fresh = static_cast<uint32_t>(spellings_.size());
  const uint32_t code =
      code_of_.add(cell, cell.starts_with(text_marker) ? fresh : code_of_.add(to_nfc(cell), fresh));
  if (code != fresh) return code;
  spellings_.emplace_back(cell);
  values_.push_back(read_cell(cell, notation_));
  ++tally(spelling_counts_, values_.back().kind);
  ++tally(clues_, values_.back().clue);
  if (is_code(cell)) ++code_spellings_;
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
  if (numbers_.empty() && spellings_.size() >= most_spellings_)
    unspelt_kind_ = has_dates() ? CellKind::date : CellKind::number;
  if (!keep_spellings_ && notation_.unit.empty() && spellings_.size() >= most_spellings_ &&
      count(unspelt_kind_) > count(CellKind::word) && !is_code(cell)) {
    if (const CellValue value = read_cell(cell, notation_); value.kind == unspelt_kind_) {
      ++tally(clues_, value.clue);
      if (value.kind == CellKind::number && !notation_.missing)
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
  const auto means_missing = [&](const std::string& word) { return parse_number(word) == number; };
  if (std::isnan(number) ||
      (notation_.missing && std::ranges::any_of(notation_.missing->words, means_missing)))
    return add("");
  if (std::isinf(number)) return add(format_number(number));
  numbers_.push_back(number);
  ++tally(counts_, unspelt_kind_);
}

void Column::remove_last_row() {
  --tally(counts_, value(rows() - 1).kind);
  numbers_.empty() ? codes_.pop_back() : numbers_.pop_back();
}

// A number that has lost its spelling goes as itself. Any other cell goes as a NaN that carries the
// length of its text, and then the text.
void Column::pack(size_t row, std::string& bytes) const {
  const bool is_bare = code_at(row) == unspelt && unspelt_kind_ == CellKind::number;
  const std::string cell = code_at(row) != unspelt ? spellings_[code_at(row)]
                           : is_bare               ? ""
                                                   : text(row);
  const double head = is_bare ? number(row) : std::bit_cast<double>(quiet_nan | cell.size());
  bytes.append(reinterpret_cast<const char*>(&head), sizeof(head)).append(cell);
}

void Column::add_packed(std::string_view& bytes) {
  double head = 0;
  std::memcpy(&head, bytes.data(), sizeof(head));
  bytes.remove_prefix(sizeof(head));
  if (!std::isnan(head))
    return unspelt_kind_ == CellKind::number ? add(head) : add(format_number(head));
  const size_t length = std::bit_cast<uint64_t>(head) & ~quiet_nan;
  add(bytes.substr(0, length));
  bytes.remove_prefix(length);
}

std::string Column::text(size_t row) const {
  if (const uint32_t code = code_at(row); code != unspelt)
    return std::string(unmarked(spellings_[code]));
  return unspelt_kind_ == CellKind::date ? spell_date(number(row)) : format_number(number(row));
}

std::vector<double> Column::numbers() const {
  std::vector<double> all(rows());
  for (size_t row = 0; row < all.size(); ++row) all[row] = number(row);
  return all;
}

std::vector<double> Column::numbers(std::span<const uint32_t> rows) const {
  std::vector<double> some(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) some[i] = number(rows[i]);
  return some;
}

std::vector<uint64_t> Column::keys() const {
  const auto key_of = [](double number) { return std::bit_cast<uint64_t>(number + 0.0); };
  std::vector<uint64_t> of_spelling;
  for (size_t code = 0; code < values_.size(); ++code) {
    const CellValue& own = values_[code];
    const std::string_view cell = spellings_[code];
    of_spelling.push_back(own.kind <= CellKind::date && !is_code(cell)
                              ? key_of(own.number)
                              : mix_bits(hash_of_row(0, std::as_bytes(std::span(cell))) + 1));
  }
  std::vector<uint64_t> all(rows());
  for (size_t row = 0; row < all.size(); ++row)
    all[row] = code_at(row) == unspelt ? key_of(number(row)) : of_spelling[code_at(row)];
  return all;
}

template <class Wanted>
std::map<std::string, size_t> Column::count_texts_if(std::span<const uint32_t> rows,
                                                     const Wanted& is_wanted) const {
  std::map<std::string, size_t> counts;
  std::vector<std::pair<size_t, size_t>> uses(spellings_.size());  // how many, and in which row
  for (const size_t row : rows) {
    if (const uint32_t code = code_at(row); code != unspelt) {
      uses[code] = {uses[code].first + 1, row};
    } else if (is_wanted(row)) {
      ++counts[text(row)];
    }
  }
  for (const auto& [count, row] : uses) {
    if (count > 0 && is_wanted(row)) counts[text(row)] += count;
  }
  return counts;
}

std::map<std::string, size_t> Column::count_texts(std::span<const uint32_t> rows) const {
  return count_texts_if(rows, [&](size_t row) { return !is_missing(row); });
}

std::map<std::string, size_t> Column::count_na_words(std::span<const uint32_t> rows) const {
  return count_texts_if(rows, [&](size_t row) { return value(row).kind == CellKind::na; });
}

size_t Column::count_amounts() const {
  return count(CellKind::number) + count(CellKind::date) + count(CellKind::unclear_number) +
         count(CellKind::unclear_date);
}

bool Column::is_text() const {
  if (declaration_.type == Declaration::Type::categorical) return true;
  const size_t words = count(CellKind::word);
  const size_t amounts = count_amounts();
  if (words > amounts || (amounts == 0 && count(CellKind::gap) > 0)) return true;
  // Too many words to be slips, and either a few codes (0, 1, 2, 3+) or serials (113803, A/5
  // 21171). In a short column, a word that keeps coming back is no slip either.
  const bool frequent = words >= 20 && words * 20 >= amounts;
  const size_t different_words = spelling_counts_[static_cast<size_t>(CellKind::word)];
  const bool has_few_numbers = values_.size() - different_words <= 10;
  return (frequent && (has_few_numbers || different_words >= 20)) ||
         (has_few_numbers && words >= 5 * different_words && 4 * words >= amounts && words > 0);
}

// A lone 05 among amounts is a slip. Codes either are common, or pad all the numbers to one width.
// If they hardly recur, as times like 0930 do not, only their size can tell a model anything.
bool Column::has_codes() const {
  if (code_spellings_ == 0 || declaration_.type == Declaration::Type::numeric) return false;
  size_t codes = 0;
  size_t width = 0;
  bool has_one_width = true;
  for (size_t row = 0; row < rows(); ++row) {
    if (code_at(row) == unspelt || value(row).kind != CellKind::number) continue;
    const std::string& cell = spellings_[code_at(row)];
    if (cell.find_first_of(".,") != std::string::npos) return false;
    if (width == 0) width = cell.size();
    has_one_width = has_one_width && cell.size() == width;
    codes += is_code(cell) ? 1 : 0;
  }
  const bool counts_from_zero =
      width == 2 && has_one_width && has_spelling("00") && spellings() > 12;  // as minutes do
  if (counts_from_zero) return false;
  if (codes >= 50 && 2 * code_spellings_ > codes) return false;
  return codes > 0 && (has_one_width || 20 * codes >= count(CellKind::number));
}

bool Column::has_dates() const {
  return 2 * (count(CellKind::date) + count(CellKind::unclear_date)) > count_amounts() &&
         !is_text();
}

std::optional<size_t> Column::first_stray_row(CellKind wanted, bool takes_booleans) const {
  if (count(wanted) == count_amounts() + count(CellKind::word)) return std::nullopt;
  for (size_t row = 0; row < rows(); ++row) {
    const CellValue cell = value(row);
    if (takes_booleans && cell.kind == CellKind::word && !std::isnan(cell.number)) continue;
    if (cell.kind != wanted && cell.kind < CellKind::gap) return row;
  }
  return std::nullopt;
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
  if (notation_ != before) read_again();
}

void Column::settle_unit(std::span<const std::string> known_units) {
  const bool has_unit = !notation_.unit.empty();
  if (keep_spellings_ || (!has_unit && count(CellKind::word) == 0)) return;
  Notation plain = notation_;
  plain.unit.clear();
  std::vector<std::string_view> words;
  for (size_t code = 0; code < values_.size(); ++code) {
    if ((has_unit ? read_cell(spellings_[code], plain) : values_[code]).kind == CellKind::word)
      words.push_back(spellings_[code]);
  }
  if (words.empty()) return;
  std::vector<std::string> known(known_units.begin(), known_units.end());
  if (has_unit) known.insert(known.begin(), notation_.unit);
  std::string unit = shared_unit(words, known);
  // Among plain numbers, "5 k" may be of another size, and 1:30 is surely.
  const bool is_stray = unit == time_unit ? tally(spelling_counts_, CellKind::number) > 1
                                          : count(CellKind::word) <= count_amounts();
  if (unit == notation_.unit || (!has_unit && is_stray && std::ranges::count(known, unit) == 0))
    return;
  notation_.unit = std::move(unit);
  read_again();
  for (const CellValue& value : values_) ++tally(clues_, value.clue);
}

void Column::read_again() {
  quick_mark_ = 0;
  spelling_counts_ = counts_ = {};
  for (size_t code = 0; code < values_.size(); ++code) {
    values_[code] = read_cell(spellings_[code], notation_);
    ++tally(spelling_counts_, values_[code].kind);
  }
  for (size_t row = 0; row < rows(); ++row) ++tally(counts_, value(row).kind);
}

}  // namespace workings
