#include "data/levels.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "data/amounts.h"

namespace workings {
namespace {

std::string likeness_of(const std::string& level) {
  std::string key = folded(level);
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  return key;
}

void count_in(LevelMatcher::Tally& tally, const std::string& cell) {
  constexpr size_t most_examples = 3;
  ++tally.rows;
  if (tally.examples.size() < most_examples && std::ranges::count(tally.examples, cell) == 0)
    tally.examples.push_back(cell);
}

}  // namespace

bool resembles_amount(std::string_view text) {
  const auto starts_letter = [](unsigned char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c >= 0xC0;
  };
  const size_t first = text.find_first_not_of("+-$");
  return first != std::string_view::npos && is_digit(text[first]) &&
         std::ranges::count_if(text, is_digit) > std::ranges::count_if(text, starts_letter);
}

void sort_levels(std::vector<std::string>& levels) {
  std::ranges::sort(levels, {}, composed);
  const auto value = [](const std::string& level) { return read_cell(level).number; };
  if (std::ranges::none_of(levels, [&](const auto& level) { return std::isnan(value(level)); })) {
    std::ranges::stable_sort(levels, {}, value);
  }
}

void note_near_duplicates(const std::vector<std::string>& levels, const Text& title, Notes& notes) {
  std::map<std::string, std::string_view> seen;
  for (const std::string& level : levels) {
    const auto [earlier, fresh] = seen.emplace(likeness_of(level), level);
    if (fresh) continue;
    notes.push_back(tr("in {0}, {1} and {2} count as different; if they are not, spell them alike",
                       title, quote(earlier->second), quote(level)));
    return;
  }
}

void note_amounts(const std::vector<std::string>& levels, const Text& title, Notes& notes) {
  const size_t amounts = std::ranges::count_if(levels, resembles_amount);
  const auto word =
      std::ranges::find_if(levels, [](const std::string& level) { return !parse_number(level); });
  if (levels.size() <= 2 || 2 * amounts <= levels.size() || word == levels.end()) return;
  Text note = tr("{0} is taken as categories, since {1} is not a plain number such as 1234.5",
                 title, quote(*word));
  if (parse_amount(*word, Decimal::comma))
    note = tr("{0}; {1}", note, tr("--decimal comma reads it as one"));
  notes.push_back(note);
}

LevelIndex::LevelIndex(const std::vector<std::string>& levels) {
  for (size_t i = 0; i < levels.size(); ++i) {
    by_spelling_.emplace(composed(levels[i]), i);
    const CellValue value = read_cell(levels[i]);
    if (value.kind == CellKind::number) by_value_.emplace(value.number, i);
    const auto [alike, is_alone] = by_likeness_.emplace(likeness_of(levels[i]), i);
    if (!is_alone) alike->second.reset();
  }
}

std::optional<size_t> LevelIndex::find(const std::string& cell) const {
  if (const auto found = by_spelling_.find(composed(cell)); found != by_spelling_.end())
    return found->second;
  const CellValue value = read_cell(cell);
  if (value.kind != CellKind::number) return std::nullopt;
  const auto found = by_value_.find(value.number);
  return found == by_value_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> LevelIndex::find_alike(const std::string& cell) const {
  const auto found = by_likeness_.find(likeness_of(cell));
  return found == by_likeness_.end() ? std::nullopt : found->second;
}

std::optional<size_t> LevelMatcher::level_of(const Column& column, size_t row) {
  const CellKind kind = column.value(row).kind;
  if (kind == CellKind::missing) return levels_.size();
  const std::string cell = column.text(row);
  if (const auto level = index_.find(cell)) return level;
  const std::optional<size_t> level = index_.find_alike(cell);
  if (!level && kind == CellKind::gap) return levels_.size();
  count_in(level ? alike_ : unknown_, cell);
  return level;
}

void LevelMatcher::note_likenesses(const std::string& file, const Text& title, Notes& notes) const {
  if (alike_.rows == 0) return;
  const std::string& cell = alike_.examples[0];
  notes.push_back(tr("{0}: in {1:row|rows}, {2} is spelt a little differently: {3} is taken as {4}",
                     file, alike_.rows, title, quote(cell),
                     quote(levels_[index_.find_alike(cell).value()])));
}

}  // namespace workings
