#include "models/trees/bins.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace workings {
namespace {

// Maps each value rank to a bin. The bins are quantiles: each holds about equally many rows, and a
// frequent value gets a bin of its own.
std::vector<uint8_t> bin_ranks(const RankedColumn& ranked, Bins::Column& column) {
  const size_t values = ranked.values.size();
  std::vector<size_t> counts(values + 1);
  size_t rows_left = 0;
  std::visit(
      [&](const auto& ranks) {
        for (const uint32_t rank : ranks) ++counts[rank];
        rows_left = ranks.size() - counts[values];
      },
      ranked.ranks);
  std::vector<uint8_t> bins(values + 1);
  size_t filled = 0;
  for (size_t rank = 0; rank < values; ++rank) {
    bins[rank] = static_cast<uint8_t>(column.thresholds.size());
    filled += counts[rank];
    const size_t bins_left = Bins::max_bins - column.thresholds.size();
    if (rank + 1 == values || bins_left == 1) continue;
    if (values - rank > bins_left && std::max(filled, counts[rank + 1]) * bins_left < rows_left)
      continue;
    column.thresholds.push_back(threshold_between(ranked.values[rank], ranked.values[rank + 1]));
    rows_left -= std::exchange(filled, 0);
  }
  column.categorical = ranked.categorical;
  column.count = bins[values] = static_cast<uint8_t>(column.thresholds.size() + 1);
  return bins;
}

}  // namespace

Bins::Bins(const Features& features, const Rows& training_rows)
    : rows(training_rows.size()),
      columns(feature_count(features)),
      by_row(rows * columns.size()),
      by_column(by_row.size()) {
  const std::vector<RankedColumn> ranked = rank_columns(features, training_rows);
  const size_t width = columns.size();
  parallel_queue(width, [&](size_t f, size_t) {
    const std::vector<uint8_t> bins = bin_ranks(ranked[f], columns[f]);
    std::visit(
        [&, out = &by_column[f * rows]](const auto& ranks) {
          std::ranges::transform(ranks, out, [&](uint32_t rank) { return bins[rank]; });
        },
        ranked[f].ranks);
  });
  for (size_t r = 0; r < rows; ++r) {
    for (size_t f = 0; f < width; ++f) by_row[r * width + f] = by_column[f * rows + r];
  }
}

}  // namespace workings
