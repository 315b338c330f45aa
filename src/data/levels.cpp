#include "data/levels.h"

#include <algorithm>
#include <cmath>

namespace workings {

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
