#include "models/trees/bins.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/parallel.h"
#include "base/radix_sort.h"
#include "models/trees/cells.h"
#include "models/trees/ranked_column.h"

namespace workings {
namespace {

// The quantiles of more rows than this come from a sample.
constexpr size_t max_sample = 200'000;
constexpr size_t tile_rows = 256;

// One row from each stretch of the rows. Even spacing could fall in step with a cycle in the table.
Rows sample_of(const Rows& rows) {
  if (rows.size() <= max_sample) return rows;
  Random random(0, Stream::bins);
  Rows sample;
  for (size_t s = 0; s < max_sample; ++s) {
    const Range stretch = shard_range(rows.size(), s, max_sample);
    sample.push_back(rows[stretch.begin + random.below(stretch.size())]);
  }
  return sample;
}

// Each feature's lowest and highest value. They join a sample, which could otherwise miss a rare
// flag altogether.
template <class Cells>
std::vector<std::vector<double>> extremes_of(Cells cells, size_t width, const Rows& rows) {
  using Cell = std::remove_cvref_t<decltype(cells[0][0])>;
  std::vector<std::vector<double>> extremes(width);
  const size_t parts = std::min(thread_count(), width);
  parallel_for(parts, [&](size_t part) {
    const Range own = shard_range(width, part, parts);
    std::vector<Cell> low(own.size(), std::numeric_limits<Cell>::max());
    std::vector<Cell> high(own.size(), std::numeric_limits<Cell>::lowest());
    for (const Row row : rows) {
      for (size_t f = 0; f < own.size(); ++f) {
        const Cell value = cells[row][own.begin + f];
        low[f] = std::min(low[f], value);
        high[f] = std::max(high[f], value);
      }
    }
    for (size_t f = 0; f < own.size(); ++f) {
      if (low[f] <= high[f])
        extremes[own.begin + f] = {static_cast<double>(low[f]), static_cast<double>(high[f])};
    }
  });
  return extremes;
}

// The bins are quantiles: each holds about equally many rows, and a frequent value gets a bin of
// its own.
std::vector<double> quantile_thresholds(std::span<const double> sorted, size_t max_bins) {
  std::vector<uint32_t> starts(sorted.size() + 1);  // of each distinct value, and the end
  size_t values = 0;
  for (size_t r = 0; r < sorted.size(); ++r) {
    starts[values] = r;
    values += r == 0 || sorted[r] != sorted[r - 1] ? 1 : 0;
  }
  starts[values] = sorted.size();
  std::vector<double> thresholds;
  size_t bin_start = 0;
  for (size_t v = 1; v < values && thresholds.size() + 1 < max_bins; ++v) {
    const size_t bins_left = max_bins - thresholds.size();
    const size_t size = std::max<size_t>(starts[v] - bin_start, starts[v + 1] - starts[v]);
    if (values - v >= bins_left && size * bins_left < sorted.size() - bin_start) continue;
    bin_start = starts[v];
    thresholds.push_back(threshold_between(sorted[bin_start - 1], sorted[bin_start]));
  }
  return thresholds;
}

template <class Cells>
std::vector<Bins::Column> fit_columns(const Features& features, Cells cells, const Rows& rows,
                                      size_t max_bins) {
  const size_t width = feature_count(features);
  const Rows sample = sample_of(rows);
  std::vector<std::vector<double>> extremes(width);
  if (sample.size() < rows.size()) extremes = extremes_of(cells, width, rows);
  std::vector<Bins::Column> columns(width);
  parallel_queue(width, [&](size_t f, size_t) {
    if (const size_t levels = level_count(features, f); levels > 0) {
      columns[f] = {true, levels};
      return;
    }
    std::vector<double> values = std::move(extremes[f]);
    values.reserve(values.size() + sample.size());
    for (const Row row : sample) {
      const double value = cells[row][f] + 0.0;  // −0 becomes 0
      if (!std::isnan(value)) values.push_back(value);
    }
    radix_sort(values);
    columns[f].thresholds = quantile_thresholds(values, max_bins);
    columns[f].count = columns[f].thresholds.size() + 1;
  });
  return columns;
}

// A branch-free binary search, which takes several values at a time so that their loads overlap.
void find_bins(const Bins::Column& column, std::span<const double, tile_rows> values,
               std::span<uint8_t, tile_rows> bins) {
  if (column.categorical) {
    for (size_t r = 0; r < tile_rows; ++r)
      bins[r] = std::isnan(values[r]) ? 0 : static_cast<uint8_t>(values[r] + 1);
    return;
  }
  constexpr size_t at_once = 8;
  const double* thresholds = column.thresholds.data();
  for (size_t first = 0; first < tile_rows; first += at_once) {
    std::array<size_t, at_once> below{};
    for (size_t candidates = column.count; candidates > 1; candidates -= candidates / 2) {
      const size_t half = candidates / 2;
#pragma GCC unroll 8
      for (size_t k = 0; k < at_once; ++k)
        below[k] += half * static_cast<size_t>(values[first + k] > thresholds[below[k] + half - 1]);
    }
    for (size_t k = 0; k < at_once; ++k)
      bins[first + k] = std::isnan(values[first + k]) ? 0 : below[k] + 1;
  }
}

// Bins one tile of rows, from position `first` on.
template <class Cells>
void bin_tile(Cells cells, std::span<const Row> rows, size_t first, Bins& out) {
  const size_t width = out.columns.size();
  const size_t stride = out.row_stride();
  std::array<double, tile_rows> values{};
  std::array<uint8_t, tile_rows> bins{};
  for (size_t f = 0; f < width; ++f) {
    for (size_t r = 0; r < rows.size(); ++r) values[r] = cells[rows[r]][f];
    if (out.columns[f].categorical) std::fill(values.begin() + rows.size(), values.end(), 0);
    find_bins(out.columns[f], values, bins);
    uint8_t* to = &out.cells[first * stride + f];
    for (size_t r = 0; r < rows.size(); ++r) to[r * stride] = bins[r];
  }
}

}  // namespace

Bins::Bins(const Features& features, Split own_rows, size_t numeric_bins)
    : rows(std::move(own_rows)), group_starts{0} {
  columns = with_cells(features, [&](auto values) {
    return fit_columns(features, values, rows.train, numeric_bins);
  });
  for (size_t first = 0; first < columns.size(); first += kernels::group_width) {
    const auto group =
        std::span(columns).subspan(first, std::min(kernels::group_width, columns.size() - first));
    const size_t bins = std::ranges::max_element(group, {}, &Column::count)->count + 1;
    group_starts.push_back(group_starts.back() + bins * kernels::group_width);
  }
  cells.resize((rows.train.size() + rows.held_out.size()) * row_stride());
  size_t position = 0;
  for (const std::span<const Row> side : {std::span(rows.train), std::span(rows.held_out)}) {
    const size_t tiles = divide_up(side.size(), tile_rows);
    const size_t parts = std::min(thread_count(), tiles);
    parallel_for(parts, [&](size_t part) {
      const Range own = shard_range(tiles, part, parts);
      for (size_t first = own.begin * tile_rows; first < own.end * tile_rows; first += tile_rows) {
        const auto tile = side.subspan(first, std::min(tile_rows, side.size() - first));
        with_cells(features, [&](auto values) { bin_tile(values, tile, position + first, *this); });
      }
    });
    position += side.size();
  }
}

}  // namespace workings
