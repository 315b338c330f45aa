#include "models/trees/ranked_column.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "base/random.h"
#include "models/trees/cells.h"

namespace workings {
namespace {

constexpr uint32_t none = UINT32_MAX;

// A hash table collects the distinct values, so that only those need sorting.
template <class Cell>
std::vector<uint32_t> rank_numbers(const Rows& rows, const Cell& cell,
                                   std::vector<double>& values) {
  std::vector<uint32_t> table(std::bit_ceil(2 * rows.size()), none);
  std::vector<std::pair<double, uint32_t>> distinct;
  std::vector<uint32_t> ranks(rows.size(), none);
  for (size_t r = 0; r < rows.size(); ++r) {
    const double value = cell(rows[r]) + 0.0;  // −0 becomes 0
    if (std::isnan(value)) continue;
    size_t slot = mix_bits(std::bit_cast<uint64_t>(value)) & (table.size() - 1);
    while (table[slot] != none && distinct[table[slot]].first != value)
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == none) table[slot] = distinct.emplace_back(value, distinct.size()).second;
    ranks[r] = table[slot];
  }
  std::ranges::sort(distinct, {}, &std::pair<double, uint32_t>::first);
  for (const auto& [value, number] : distinct) {
    table[number] = static_cast<uint32_t>(values.size());
    values.push_back(value);
  }
  for (uint32_t& rank : ranks) rank = rank == none ? values.size() : table[rank];
  return ranks;
}

RankedColumn rank_column(const Features& features, const Rows& rows, size_t feature) {
  RankedColumn column;
  std::vector<uint32_t> ranks;
  with_cells(features, [&](auto cells) {
    const auto cell = [&](Row row) -> double { return cells[row][feature]; };
    column.categorical = level_count(features, feature) > 0;
    if (!column.categorical) {
      ranks = rank_numbers(rows, cell, column.values);
      return;
    }
    column.values.resize(level_count(features, feature));
    std::iota(column.values.begin(), column.values.end(), 0);
    for (const Row row : rows)
      ranks.push_back(std::isnan(cell(row)) ? column.missing() : static_cast<uint32_t>(cell(row)));
  });
  const uint32_t highest = std::ranges::max(ranks);
  if (highest <= UINT8_MAX) {
    column.ranks = std::vector<uint8_t>(ranks.begin(), ranks.end());
  } else if (highest <= UINT16_MAX) {
    column.ranks = std::vector<uint16_t>(ranks.begin(), ranks.end());
  } else {
    column.ranks = std::move(ranks);
  }
  return column;
}

}  // namespace

RankedTable::RankedTable(const Features& features, Rows own_rows)
    : rows(std::move(own_rows)), columns(feature_count(features)) {
  parallel_queue(columns.size(),
                 [&](size_t f, size_t) { columns[f] = rank_column(features, rows, f); });
}

double threshold_between(double low, double high) {
  const double middle = low / 2 + high / 2;
  if (middle < low || middle >= high) return low;
  if (std::abs(middle) > std::numeric_limits<float>::max()) return middle;
  const double as_float = static_cast<float>(middle);
  const double rounding = std::max(-low, high) * std::numeric_limits<double>::epsilon();
  const double wider = std::max(as_float, middle + rounding);
  return as_float != middle && wider < high ? wider : middle;
}

Rows rows_with_weight(const Examples& examples, Rows rows) {
  std::erase_if(rows, [&](Row row) { return examples.weight(row) == 0; });
  return rows;
}

}  // namespace workings
