#include "data/levels.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"

namespace workings {
namespace {

bool resembles_amount(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto starts_letter = [](unsigned char c) { return (c >= 'A' && c <= 'z') || c >= 0xC0; };
  const size_t first = text.find_first_not_of("+-$");
  return first != std::string_view::npos && is_digit(text[first]) &&
         std::ranges::count_if(text, is_digit) > std::ranges::count_if(text, starts_letter);
}

}  // namespace

std::map<std::string, size_t> count_levels(const Column& column, const Rows& rows) {
  std::map<std::string, size_t> counts;
  for (const Row row : rows) {
    if (!column.is_missing(row)) ++counts[column.text(row)];
  }
  return counts;
}

void sort_levels(std::vector<std::string>& levels) {
  std::ranges::sort(levels);
  const auto value = [](const std::string& level) { return read_cell(level).number; };
  if (std::ranges::none_of(levels, [&](const auto& level) { return std::isnan(value(level)); })) {
    std::ranges::stable_sort(levels, {}, value);
  }
}

void note_near_duplicates(const std::vector<std::string>& levels, const Text& title,
                          std::vector<Text>& notes) {
  std::map<std::string, std::string_view> seen;
  for (const std::string& level : levels) {
    std::string key = folded(level);
    if (key.ends_with('.')) key.pop_back();
    const auto [earlier, fresh] = seen.emplace(key, level);
    if (fresh) continue;
    notes.push_back(tr("in {0}, {1} and {2} count as different; if they are not, spell them alike",
                       title, quote(earlier->second), quote(level)));
    return;
  }
}

void note_amounts(const std::vector<std::string>& levels, const Text& title,
                  std::vector<Text>& notes) {
  const size_t amounts = std::ranges::count_if(levels, resembles_amount);
  const auto word = std::ranges::find_if(
      levels, [](const std::string& level) { return read_cell(level).kind == CellKind::word; });
  if (levels.size() <= 2 || 2 * amounts <= levels.size() || word == levels.end()) return;
  notes.push_back(tr("{0} is taken as categories, since {1} is not a plain number such as 1234.5",
                     title, quote(*word)));
}

LevelIndex::LevelIndex(const std::vector<std::string>& levels) {
  for (size_t i = 0; i < levels.size(); ++i) {
    by_spelling_.emplace(levels[i], i);
    const CellValue value = read_cell(levels[i]);
    if (value.kind == CellKind::number) by_value_.emplace(value.number, i);
  }
}

std::optional<size_t> LevelIndex::find(const std::string& cell) const {
  if (const auto found = by_spelling_.find(cell); found != by_spelling_.end()) return found->second;
  const CellValue value = read_cell(cell);
  if (value.kind != CellKind::number) return std::nullopt;
  const auto found = by_value_.find(value.number);
  return found == by_value_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace workings
