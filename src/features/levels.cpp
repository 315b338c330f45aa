#include "features/levels.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/strings.h"
#include "table/formatted_number.h"

namespace workings {
namespace {

std::string normalized(const std::string& level) {
  std::string key = case_folded(level);
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  return key;
}

void count_in(LevelMatcher::Tally& tally, const std::string& cell) {
  constexpr size_t max_examples = 3;
  ++tally.rows;
  if (tally.examples.size() < max_examples && std::ranges::count(tally.examples, cell) == 0)
    tally.examples.push_back(cell);
}

bool is_yes_or_no(const std::string& word) {
  static constexpr auto words = name_list("yes", "no", "y", "n", "true", "false", "t", "f", "ok");
  return std::ranges::count(words, ascii_lowercase(word)) > 0;
}

// Whether NA has the form of another level, as NA does beside EU, or Na beside Cl.
bool is_spelt_like(const std::string& na, const std::string& level) {
  const auto same_case = [](unsigned char a, unsigned char b) {
    return std::isalpha(b) != 0 && (std::isupper(a) != 0) == (std::isupper(b) != 0);
  };
  return na.size() == 2 && std::ranges::equal(na, level, same_case) && !is_yes_or_no(level);
}

// Whether NA is a real category or class here. `others` are the column's other levels.
bool is_real_value(const std::string& na, size_t count, const std::map<std::string, size_t>& others,
                   const Column& column, ColumnRole role) {
  constexpr size_t min_rows_of_a_class = 5;
  size_t rarest = SIZE_MAX;
  bool is_a_yes_or_no = true;
  for (const auto& [level, rows] : others) {
    if (is_spelt_like(na, level)) return true;
    rarest = std::min(rarest, rows);
    is_a_yes_or_no = is_a_yes_or_no && is_yes_or_no(level);
  }
  // Only programs write these, and they mean a missing value.
  if (const std::string lower = ascii_lowercase(na); lower == "nan" || lower == "null")
    return false;
  // If no other cell is missing, the missing indicator already stands for NA.
  if (role == ColumnRole::input) return column.count(CellKind::missing) > 0;
  return !is_a_yes_or_no && count >= min_rows_of_a_class &&
         (count >= std::min(rarest, column.rows() / 10) || column.count(CellKind::missing) > 0);
}

}  // namespace

LevelCounts count_levels(const Column& column, const Rows& rows, ColumnRole role) {
  LevelCounts levels{column.count_texts(rows)};
  if (column.count(CellKind::na) == 0 || !column.is_text()) return levels;
  const Rows all = all_rows(column.rows());
  const auto others = column.count_texts(all);
  const auto na_words = column.count_na_words(all);
  levels.na_needs_quotes =
      std::ranges::any_of(na_words, [&](const auto& na) { return others.contains(na.first); });
  for (const auto& [na, count] : column.count_na_words(rows)) {
    if (!levels.na_needs_quotes && is_real_value(na, na_words.at(na), others, column, role))
      levels.counts[na] = count;
  }
  return levels;
}

bool resembles_number(std::string_view text) {
  const auto starts_letter = [](unsigned char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c >= 0xC0;
  };
  const size_t first = text.find_first_not_of("+-$");
  return first != std::string_view::npos && is_digit(text[first]) &&
         std::ranges::count_if(text, is_digit) > std::ranges::count_if(text, starts_letter);
}

void sort_levels(std::vector<std::string>& levels) {
  std::ranges::sort(levels, {}, to_nfc);
  const auto value = [](const std::string& level) { return read_cell(level).number; };
  if (std::ranges::none_of(levels, [&](const auto& level) { return std::isnan(value(level)); })) {
    std::ranges::stable_sort(levels, {}, value);
  }
}

void note_near_duplicates(const std::vector<std::string>& levels, const Text& title, Notes& notes) {
  std::map<std::string, std::string_view> seen;
  for (const std::string& level : levels) {
    const auto [earlier, fresh] = seen.emplace(normalized(level), level);
    if (fresh) continue;
    notes.emplace_back(
        NoteCode::categories,
        tr("in {0}, {1} and {2} count as different; if they are not, spell them alike", title,
           quote(earlier->second), quote(level)));
    return;
  }
}

void note_numeric_levels(const std::vector<std::string>& levels, const Text& title, Notes& notes) {
  const size_t numbers = std::ranges::count_if(levels, resembles_number);
  const auto word =
      std::ranges::find_if(levels, [](const std::string& level) { return !parse_number(level); });
  if (levels.size() <= 2 || 2 * numbers <= levels.size() || word == levels.end()) return;
  Text note = tr("{0} is taken as categories, since {1} is not a plain number such as 1234.5",
                 title, quote(*word));
  if (parse_formatted_number(*word, Decimal::comma))
    note = tr("{0}; {1}", note, tr("--decimal comma reads it as one"));
  notes.emplace_back(NoteCode::categories, note);
}

LevelIndex::LevelIndex(const std::vector<std::string>& levels) {
  bool spelling_matters = false;
  for (size_t i = 0; i < levels.size(); ++i) {
    by_spelling_.emplace(to_nfc(levels[i]), i);
    const CellValue value = read_cell(levels[i]);
    if (value.kind == CellKind::number && !is_too_long_for_a_double(levels[i]))
      spelling_matters |= !by_value_.emplace(value.number, i).second;
    const auto [alike, is_alone] = by_normalized_.emplace(normalized(levels[i]), i);
    if (!is_alone) alike->second.reset();
  }
  if (spelling_matters) by_value_.clear();
}

std::optional<size_t> LevelIndex::find(const std::string& cell) const {
  if (const auto found = by_spelling_.find(to_nfc(cell)); found != by_spelling_.end())
    return found->second;
  const CellValue value = read_cell(cell);
  if (value.kind != CellKind::number || is_too_long_for_a_double(cell)) return std::nullopt;
  const auto found = by_value_.find(value.number);
  return found == by_value_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> LevelIndex::find_loosely(const std::string& cell) const {
  const auto found = by_normalized_.find(normalized(cell));
  return found == by_normalized_.end() ? std::nullopt : found->second;
}

std::optional<size_t> LevelMatcher::level_of(const Column& column, size_t row) {
  const CellKind kind = column.value(row).kind;
  if (kind == CellKind::missing || (kind == CellKind::na && na_needs_quotes_))
    return levels_.size();
  const std::string cell = column.text(row);
  // For a single row, making the index would take far longer than looking through the levels.
  constexpr size_t max_scans = 16;
  if (!index_ && scans_++ < max_scans) {
    if (const auto found = std::ranges::find(levels_, cell); found != levels_.end())
      return found - levels_.begin();
  }
  if (!index_) index_ = std::make_shared<LevelIndex>(levels_);
  if (const auto level = index_->find(cell)) return level;
  const std::optional<size_t> level = index_->find_loosely(cell);
  if (!level && kind >= CellKind::placeholder) return levels_.size();
  count_in(level ? loose_ : unknown_, cell);
  return level;
}

std::vector<uint32_t> LevelMatcher::levels_of(const Column& column) {
  // A text is matched only once, unless its rows must be counted for a note.
  std::vector<uint32_t> of_text(column.distinct_texts(), no_level);
  std::vector<uint32_t> levels(column.rows());
  for (size_t row = 0; row < levels.size(); ++row) {
    const std::optional<uint32_t> code = column.text_code(row);
    if (code && (levels[row] = of_text[*code]) != no_level) continue;
    const size_t loose_rows = loose_.rows;
    levels[row] = static_cast<uint32_t>(level_of(column, row).value_or(no_level));
    if (code && loose_.rows == loose_rows) of_text[*code] = levels[row];
  }
  return levels;
}

void LevelMatcher::note_loose_matches(const std::string& file, const Text& title,
                                      Notes& notes) const {
  if (loose_.rows == 0) return;
  const std::string& cell = loose_.examples[0];
  notes.emplace_back(
      NoteCode::categories,
      tr("{0}: in {1:row|rows}, {2} is spelt a little differently: {3} is taken as {4}", file,
         loose_.rows, title, quote(cell), quote(levels_[index_->find_loosely(cell).value()])));
}

}  // namespace workings
