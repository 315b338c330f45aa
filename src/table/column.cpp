#include "table/column.h"

#include <fast_float/fast_float.h>

#include <algorithm>

#include "base/hash.h"
#include "base/memory.h"
#include "base/strings.h"
#include "table/dates.h"
#include "table/units.h"

namespace workings {
namespace {

template <class Enum, size_t size>
size_t& tally(std::array<size_t, size>& counts, Enum which) {
  return counts[static_cast<size_t>(which)];
}

}  // namespace

Column Column::without_rows() const {
  Column empty(name_, keeps_text_, notation_);
  empty.declaration_ = declaration_;
  empty.max_texts_ = max_texts_;
  return empty;
}

Column Column::with_rows(std::span<const uint32_t> rows) const {
  Column some = without_rows();
  some.keeps_text_ = placeholders_are_words();
  some.plain_kind_ = plain_kind_;
  for (const size_t row : rows) {
    const Stored cell = stored_at(row);
    cell.code == no_code ? some.add(cell.number) : some.add_coded(texts_[cell.code]);
  }
  return some;
}

void Column::declare(Declaration declaration) {
  declaration_ = declaration;
  keeps_text_ |= declaration.type == Declaration::Type::categorical;
}

uint32_t Column::code_for(std::string_view cell) {
  if (const auto code = dictionary_.find(cell)) return *code;
  // A word gets one code whether its accents are composed or separate characters.
  const auto fresh = static_cast<uint32_t>(texts_.size());
  const uint32_t code = dictionary_.add(
      cell, cell.starts_with(text_marker) ? fresh : dictionary_.add(to_nfc(cell), fresh));
  if (code != fresh) return code;
  texts_.emplace_back(cell);
  values_.push_back(read_cell(cell, notation_));
  ++tally(text_counts_, values_.back().kind);
  ++tally(hints_, values_.back().hint);
  if (is_code(cell)) ++code_texts_;
  return code;
}

// Grows fourfold, since that copies less than doubling, and untouched pages cost no memory.
void Column::make_room() {
  std::vector<double> roomier;
  roomier.reserve((rows() < 1 << 24 ? 4 : 2) * rows());
  // A shorter column would leave most of a huge page empty.
  if (rows() >= 1 << 18) prefer_huge_pages(roomier.data(), roomier.capacity() * sizeof(double));
  roomier.assign(numbers_.begin(), numbers_.end());
  numbers_ = std::move(roomier);
}

// The fast path of `add`, for a cell such as -12.5 that needs none of read_cell's rules. Codes,
// which have a leading zero or too many digits, must keep their text.
[[gnu::flatten]] bool Column::add_plain_number(std::string_view cell) {
  if (cell.empty() || (cell.size() > 1 && cell[0] == '0' && is_digit(cell[1]))) return false;
  // The sign is taken here without a branch, which signed data would mispredict half of the time.
  static constexpr std::array<double, 2> signs{1, -1};
  const size_t minus = cell[0] == '-' ? 1 : 0;
  const char* const end = cell.data() + cell.size();
  const fast_float::parse_options format(fast_float::general, fast_decimal_mark_);
  double magnitude = NAN;
  if (fast_float::from_chars_advanced(cell.data() + minus, end, magnitude, format).ptr != end ||
      std::signbit(magnitude) || !(magnitude < 0x1p53))
    return false;
  if (numbers_.size() == numbers_.capacity()) make_room();
  numbers_.push_back(signs[minus] * magnitude);
  ++tally(counts_, CellKind::number);
  return true;
}

void Column::add(std::string_view cell) {
  if (fast_decimal_mark_ != 0 && count(CellKind::number) > count(CellKind::word) &&
      add_plain_number(cell))
    return;
  if (numbers_.empty() && texts_.size() >= max_texts_)
    plain_kind_ = has_dates() ? CellKind::date : CellKind::number;
  if (!keeps_text_ && notation_.unit.empty() && texts_.size() >= max_texts_ &&
      count(plain_kind_) > count(CellKind::word) && !is_code(cell)) {
    if (const CellValue value = read_cell(cell, notation_); value.kind == plain_kind_) {
      ++tally(hints_, value.hint);
      if (value.kind == CellKind::number && !notation_.missing)
        fast_decimal_mark_ = !notation_.decimal                    ? '\n'
                             : notation_.decimal == Decimal::point ? '.'
                                                                   : ',';
      return add(value.number);
    }
  }
  add_coded(cell);
}

void Column::add_coded(std::string_view cell) {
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
  ++tally(counts_, plain_kind_);
}

void Column::borrow(NumberView numbers) {
  size_t missing = 0;
  bool is_plain = !notation_.missing;
  for (size_t row = 0; row < numbers.size(); ++row) {
    missing += std::isnan(numbers[row]) ? 1 : 0;
    is_plain &= !std::isinf(numbers[row]);
  }
  if (!is_plain) {
    for (size_t row = 0; row < numbers.size(); ++row) add(numbers[row]);
    return;
  }
  borrowed_ = {numbers, {}, missing > 0 ? code_for("") : no_code};
  tally(counts_, CellKind::missing) = missing;
  tally(counts_, plain_kind_) = numbers.size() - missing;
}

void Column::borrow(NumberView codes, const std::vector<std::string>& texts) {
  const auto text_at = [&](size_t row) {
    return std::isnan(codes[row]) ? std::string_view() : texts.at(static_cast<size_t>(codes[row]));
  };
  // Numbers and dates that are written as text are nearly all distinct, and `add` drops their text.
  if (!keeps_text_) {
    for (size_t row = 0; row < codes.size(); ++row) add(text_at(row));
    return;
  }
  Borrowed borrowed{codes, std::vector<uint32_t>(texts.size(), no_code)};
  for (size_t row = 0; row < codes.size(); ++row) {
    const double cell = codes[row];
    uint32_t& code =
        std::isnan(cell) ? borrowed.missing : borrowed.codes.at(static_cast<uint32_t>(cell));
    if (code == no_code) code = code_for(text_at(row));
    ++tally(counts_, values_[code].kind);
  }
  borrowed_ = std::move(borrowed);
}

void Column::remove_last_row() {
  --tally(counts_, value(rows() - 1).kind);
  numbers_.empty() ? codes_.pop_back() : numbers_.pop_back();
}

std::string Column::text(size_t row) const {
  if (const uint32_t code = code_at(row); code != no_code)
    return std::string(unmarked(texts_[code]));
  return plain_kind_ == CellKind::date ? format_date(number(row)) : format_number(number(row));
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
  std::vector<uint64_t> of_text;
  for (size_t code = 0; code < values_.size(); ++code) {
    const CellValue& own = values_[code];
    const std::string_view cell = texts_[code];
    of_text.push_back(own.kind <= CellKind::date && !is_code(cell)
                          ? key_of(own.number)
                          : mix_bits(hash_of_row(0, std::as_bytes(std::span(cell))) + 1));
  }
  std::vector<uint64_t> all(rows());
  for (size_t row = 0; row < all.size(); ++row)
    all[row] = code_at(row) == no_code ? key_of(number(row)) : of_text[code_at(row)];
  return all;
}

template <class Wanted>
std::map<std::string, size_t> Column::count_texts_if(std::span<const uint32_t> rows,
                                                     const Wanted& is_wanted) const {
  std::map<std::string, size_t> counts;
  std::vector<std::pair<size_t, size_t>> uses(texts_.size());  // how many, and in which row
  for (const size_t row : rows) {
    if (const uint32_t code = code_at(row); code != no_code) {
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

size_t Column::count_numeric() const {
  return count(CellKind::number) + count(CellKind::date) + count(CellKind::ambiguous_number) +
         count(CellKind::ambiguous_date);
}

bool Column::is_text() const {
  if (declaration_.type == Declaration::Type::categorical) return true;
  const size_t words = count(CellKind::word);
  const size_t numeric = count_numeric();
  if (words > numeric || (numeric == 0 && count(CellKind::placeholder) > 0)) return true;
  // The words are too many to be typos if they are a few codes (0, 1, 2, 3+) or serial numbers
  // (113803, A/5 21171). In a short column, a word that recurs is no typo either.
  const bool frequent = words >= 20 && words * 20 >= numeric;
  const size_t different_words = text_counts_[static_cast<size_t>(CellKind::word)];
  const bool has_few_numbers = values_.size() - different_words <= 10;
  return (frequent && (has_few_numbers || different_words >= 20)) ||
         (has_few_numbers && words >= 5 * different_words && 4 * words >= numeric && words > 0);
}

// A single 05 among quantities is a typo. Real codes are common, or pad all the numbers to one
// width. Codes that rarely recur, such as times like 0930, are useless as categories and stay
// numbers.
bool Column::has_codes() const {
  if (code_texts_ == 0 || declaration_.type == Declaration::Type::numeric) return false;
  size_t codes = 0;
  size_t width = 0;
  bool has_one_width = true;
  for (size_t row = 0; row < rows(); ++row) {
    if (code_at(row) == no_code || value(row).kind != CellKind::number) continue;
    const std::string& cell = texts_[code_at(row)];
    if (cell.find_first_of(".,") != std::string::npos) return false;
    if (width == 0) width = cell.size();
    has_one_width = has_one_width && cell.size() == width;
    codes += is_code(cell) ? 1 : 0;
  }
  const bool counts_from_zero =
      width == 2 && has_one_width && has_text("00") && distinct_texts() > 12;  // as minutes do
  if (counts_from_zero) return false;
  if (codes >= 50 && 2 * code_texts_ > codes) return false;
  return codes > 0 && (has_one_width || 20 * codes >= count(CellKind::number));
}

bool Column::has_dates() const {
  return 2 * (count(CellKind::date) + count(CellKind::ambiguous_date)) > count_numeric() &&
         !is_text();
}

std::optional<size_t> Column::first_invalid_row(CellKind wanted, bool takes_booleans) const {
  if (count(wanted) == count_numeric() + count(CellKind::word)) return std::nullopt;
  for (size_t row = 0; row < rows(); ++row) {
    const CellValue cell = value(row);
    if (takes_booleans && cell.kind == CellKind::word && !std::isnan(cell.number)) continue;
    if (cell.kind != wanted && cell.kind < CellKind::placeholder) return row;
  }
  return std::nullopt;
}

Notation Column::likely_notation() const {
  Notation likely;
  if (placeholders_are_words()) return likely;
  const auto& [none, points, commas, days_first, months_first] = hints_;
  if (points + commas > 0) likely.decimal = points >= commas ? Decimal::point : Decimal::comma;
  if (days_first + months_first > 0)
    likely.date_order = days_first >= months_first ? DateOrder::dmy : DateOrder::mdy;
  return likely;
}

void Column::complete_notation(const Notation& notation) {
  const Notation before = notation_;
  if (!notation_.decimal) notation_.decimal = notation.decimal;
  if (!notation_.date_order) notation_.date_order = notation.date_order;
  notation_.point_is_ambiguous |= notation.point_is_ambiguous;
  if (notation_ != before) reparse();
}

void Column::infer_unit(std::span<const std::string> known_units) {
  const bool has_unit = !notation_.unit.empty();
  if (keeps_text_ || (!has_unit && count(CellKind::word) == 0)) return;
  Notation plain = notation_;
  plain.unit.clear();
  std::vector<std::string_view> words;
  for (size_t code = 0; code < values_.size(); ++code) {
    if ((has_unit ? read_cell(texts_[code], plain) : values_[code]).kind == CellKind::word)
      words.push_back(texts_[code]);
  }
  if (words.empty()) return;
  std::vector<std::string> known(known_units.begin(), known_units.end());
  if (has_unit) known.insert(known.begin(), notation_.unit);
  std::string unit = shared_unit(words, known);
  // Among plain numbers, "5 k" may be of another size, and 1:30 is surely.
  const bool is_stray = unit == time_unit ? tally(text_counts_, CellKind::number) > 1
                                          : count(CellKind::word) <= count_numeric();
  if (unit == notation_.unit || (!has_unit && is_stray && std::ranges::count(known, unit) == 0))
    return;
  notation_.unit = std::move(unit);
  reparse();
  for (const CellValue& value : values_) ++tally(hints_, value.hint);
}

void Column::reparse() {
  fast_decimal_mark_ = 0;
  text_counts_ = counts_ = {};
  for (size_t code = 0; code < values_.size(); ++code) {
    values_[code] = read_cell(texts_[code], notation_);
    ++tally(text_counts_, values_[code].kind);
  }
  for (size_t row = 0; row < rows(); ++row) ++tally(counts_, value(row).kind);
}

}  // namespace workings
