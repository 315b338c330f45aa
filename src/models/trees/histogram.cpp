#include "models/trees/histogram.h"

#include <algorithm>
#include <array>

namespace workings {
namespace {

// The mean of a rarer category is mostly noise, so it takes no part in the search.
constexpr int64_t least_level_rows = 10;

// Moves bins to the left one by one, and returns how many had moved at the best cut; 0 if none
// was better than `best`.
size_t sweep(std::span<const Sums> bins, Sums left, Sums total, const CutRules rules,
             BinCut& best) {
  size_t moved = 0;
  double worth = best.worth;
  Sums best_left;
  for (size_t b = 0; b < bins.size(); ++b) {
    left = left + bins[b];
    const Sums right = total - left;
    if (rules.rows(left) < rules.min_leaf) continue;
    if (rules.rows(right) < rules.min_leaf) break;
    const auto g_left = static_cast<double>(left.g);
    const auto g_right = static_cast<double>(right.g);
    const double h_left = rules.curvature(left) + rules.l2;
    const double h_right = rules.curvature(right) + rules.l2;
    const double own =
        (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right);
    if (own > worth && std::min(h_left, h_right) >= rules.least_h) {
      worth = own;
      moved = b + 1;
      best_left = left;
    }
  }
  if (moved == 0) return 0;
  best.worth = worth;
  best.left = best_left;
  return moved;
}

bool cut_numbers(std::span<const Sums> bins, Sums missing, Sums total, const CutRules& rules,
                 BinCut& best) {
  bool found = false;
  for (const bool missing_left : {false, true}) {
    if (missing_left && rules.rows(missing) == 0) break;
    const size_t moved = sweep(bins, missing_left ? missing : Sums{}, total, rules, best);
    if (moved == 0) continue;
    found = true;
    best.last_left = moved - 1;
    best.left_bins = LevelSet().set() >> (LevelSet().size() - moved);
    // If training saw none, a missing cell goes the way of most rows.
    best.left_bins[bins.size()] =
        rules.rows(missing) > 0 ? missing_left : 2 * rules.rows(best.left) > rules.rows(total);
  }
  return found;
}

// In order of their best value, from either end, categories are cut as if they were numbers.
bool cut_levels(std::span<const Sums> bins, Sums total, const CutRules& rules, BinCut& best) {
  std::array<std::pair<double, size_t>, LevelSet().size()> order;
  size_t count = 0;
  for (size_t b = 0; b < bins.size(); ++b) {
    if (rules.rows(bins[b]) < std::min(least_level_rows, rules.min_leaf)) continue;
    order[count++] = {
        static_cast<double>(bins[b].g) / (rules.curvature(bins[b]) + rules.level_smoothing), b};
  }
  std::sort(order.begin(), order.begin() + count);
  std::array<Sums, LevelSet().size()> sorted;
  bool found = false;
  for (size_t end = 0; end < 2; ++end) {
    for (size_t i = 0; i < count; ++i) sorted[i] = bins[order[i].second];
    // Rare categories stay on the right, so the left must be the smaller side.
    if (const size_t moved = sweep({sorted.data(), (count + 1) / 2}, {}, total, rules, best)) {
      found = true;
      best.left_bins.reset();
      for (size_t i = 0; i < moved; ++i) best.left_bins[order[i].second] = true;
    }
    std::reverse(order.begin(), order.begin() + count);
  }
  return found;
}

}  // namespace

void count_bins(const Bins& bins, Range features, std::span<const Row> rows, const Sums* steps,
                Sums* histogram) {
  for (size_t f = features.begin; f < features.end; ++f)
    std::fill_n(histogram + f * histogram_stride, bins.columns[f].count + 1, Sums{});
  Sums* const first = histogram + features.begin * histogram_stride;
  const uint8_t* const cells = bins.by_row.data() + features.begin;
  const size_t width = bins.columns.size();
  const size_t count = features.size();
  for (const Row row : rows) {
    const Sums step = steps[row];
    const uint8_t* own = cells + row * width;
    for (size_t f = 0; f < count; ++f) {
      Sums& sums = first[f * histogram_stride + own[f]];
      sums = sums + step;
    }
  }
}

void subtract_bins(const Bins& bins, Range features, const Sums* part, Sums* whole) {
  for (size_t f = features.begin; f < features.end; ++f) {
    const size_t end = f * histogram_stride + bins.columns[f].count + 1;
    for (size_t b = f * histogram_stride; b < end; ++b) whole[b] = whole[b] - part[b];
  }
}

void find_cut(const Bins& bins, Range features, const Sums* histogram, Sums total,
              const CutRules& rules, BinCut& best) {
  for (size_t f = features.begin; f < features.end; ++f) {
    const Sums* own = histogram + f * histogram_stride;
    const size_t count = bins.columns[f].count;
    if (bins.columns[f].categorical ? cut_levels({own, count + 1}, total, rules, best)
                                    : cut_numbers({own, count}, own[count], total, rules, best)) {
      best.feature = static_cast<uint32_t>(f);
    }
  }
}

}  // namespace workings
