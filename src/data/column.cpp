#include "data/column.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/strings.h"

namespace workings {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr size_t most_spelt_numbers = 4096;

bool means_missing(std::string_view text) {
  static constexpr auto spellings = name_list("", "?", "na", "n/a", "nan", "null", "#n/a", "<na>");
  return text.size() <= 4 && std::ranges::count(spellings, ascii_lowercase(text)) > 0;
}

}  // namespace

CellValue read_cell(std::string_view text) {
  const std::optional<double> number = parse_number(text);
  if (number && std::isfinite(*number)) return {CellKind::number, *number};
  return {means_missing(text) ? CellKind::missing : CellKind::word, no_number};
}

void Column::add(std::string_view cell) {
  if (!keep_spellings_ && spellings_.size() >= most_spelt_numbers &&
      count(CellKind::number) > count(CellKind::word)) {
    if (const CellValue value = read_cell(cell); value.kind == CellKind::number) {
      numbers_.resize(rows());
      numbers_.push_back(value.number);
      codes_.push_back(unspelt);
      ++counts_[static_cast<size_t>(CellKind::number)];
      return;
    }
  }
  auto found = code_of_.find(cell);
  if (found == code_of_.end()) {
    found = code_of_.emplace(cell, static_cast<uint32_t>(spellings_.size())).first;
    spellings_.emplace_back(cell);
    values_.push_back(read_cell(cell));
    ++spelling_counts_[static_cast<size_t>(values_.back().kind)];
  }
  codes_.push_back(found->second);
  ++counts_[static_cast<size_t>(values_[found->second].kind)];
}

std::string Column::text(size_t row) const {
  return codes_[row] == unspelt ? spell(numbers_[row]) : spellings_[codes_[row]];
}

bool Column::is_text() const {
  const size_t words = count(CellKind::word);
  const size_t numbers = count(CellKind::number);
  if (words > numbers) return true;
  // Too many words to be slips, and either a few codes (0, 1, 2, 3+) or serials (113803, A/5
  // 21171).
  const bool frequent = words >= 20 && words * 20 >= numbers;
  return frequent && (spelling_counts_[static_cast<size_t>(CellKind::number)] <= 10 ||
                      spelling_counts_[static_cast<size_t>(CellKind::word)] >= 20);
}

std::optional<size_t> Column::first_word_row() const {
  for (size_t row = 0; count(CellKind::word) > 0 && row < rows(); ++row) {
    if (value(row).kind == CellKind::word) return row;
  }
  return std::nullopt;
}

}  // namespace workings
