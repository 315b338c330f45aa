#include "models/trees/histogram.h"

#include <algorithm>
#include <array>

namespace workings {
namespace {

// The gradient statistics of a rarer category are mostly noise, so it stays in the right child.
constexpr int64_t min_category_rows = 10;

// These two give the sum of a split's structure scores.
struct FreeSplits {
  double operator()(GradientSum left, GradientSum right, double h_left, double h_right) const {
    const auto g_left = static_cast<double>(left.g);
    const auto g_right = static_cast<double>(right.g);
    // G_L² / (H_L + λ) + G_R² / (H_R + λ), with one division.
    return (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right);
  }
};
struct MonotonicSplits {
  const SplitParams& params;
  StepBounds bounds;
  int direction;

  double operator()(GradientSum left, GradientSum right, double, double) const {
    if (direction * (params.step_within(right, bounds) - params.step_within(left, bounds)) < 0)
      return -HUGE_VAL;
    return params.score_within(left, bounds) + params.score_within(right, bounds);
  }
};

// Moves the bins into the left child one by one. Returns how many had moved at the best split, or 0
// if no split beat `best`.
size_t scan_bins(std::span<const GradientSum> bins, GradientSum left, GradientSum total,
                 const SplitParams params, const auto& score_of, SplitEntry& best) {
  size_t moved = 0;
  double score = best.score;
  GradientSum best_left;
  for (size_t b = 0; b < bins.size(); ++b) {
    left = left + bins[b];
    const GradientSum right = total - left;
    if (params.rows(left) < params.min_leaf) continue;
    if (params.rows(right) < params.min_leaf) break;
    const double h_left = params.hessian(left) + params.l2;
    const double h_right = params.hessian(right) + params.l2;
    const double candidate = score_of(left, right, h_left, h_right);
    if (candidate > score && std::min(h_left, h_right) >= params.min_hessian) {
      score = candidate;
      moved = b + 1;
      best_left = left;
    }
  }
  if (moved == 0) return 0;
  best.score = score;
  best.left = best_left;
  return moved;
}

bool split_numeric(std::span<const GradientSum> bins, GradientSum missing, GradientSum total,
                   const SplitParams& params, const auto& score_of, SplitEntry& best) {
  bool found = false;
  for (const bool missing_left : {false, true}) {
    if (missing_left && params.rows(missing) == 0) break;
    const size_t moved =
        scan_bins(bins, missing_left ? missing : GradientSum{}, total, params, score_of, best);
    if (moved == 0) continue;
    found = true;
    best.last_left = moved - 1;
    best.left_bins = LevelSet().set() >> (LevelSet().size() - moved);
    // If this leaf had no missing values, they are sent to the larger child.
    best.left_bins[bins.size()] =
        params.rows(missing) > 0 ? missing_left : 2 * params.rows(best.left) > params.rows(total);
  }
  return found;
}

// Sorts the categories by G / (H + smoothing) and splits that order like a number (Fisher, 1958),
// scanning from both ends as LightGBM does.
bool split_categorical(std::span<const GradientSum> bins, GradientSum total,
                       const SplitParams& params, const auto& score_of, SplitEntry& best) {
  std::array<std::pair<double, size_t>, LevelSet().size()> order;
  size_t count = 0;
  for (size_t b = 0; b < bins.size(); ++b) {
    if (params.rows(bins[b]) < std::min(min_category_rows, params.min_leaf)) continue;
    order[count++] = {
        static_cast<double>(bins[b].g) / (params.hessian(bins[b]) + params.category_smoothing), b};
  }
  std::sort(order.begin(), order.begin() + count);
  std::array<GradientSum, LevelSet().size()> sorted;
  bool found = false;
  for (size_t end = 0; end < 2; ++end) {
    for (size_t i = 0; i < count; ++i) sorted[i] = bins[order[i].second];
    // Rare categories stay on the right, so the left child takes at most half of the others.
    if (const size_t moved =
            scan_bins({sorted.data(), (count + 1) / 2}, {}, total, params, score_of, best)) {
      found = true;
      best.left_bins.reset();
      for (size_t i = 0; i < moved; ++i) best.left_bins[order[i].second] = true;
    }
    std::reverse(order.begin(), order.begin() + count);
  }
  return found;
}

}  // namespace

void build_histogram(const Bins& bins, Range features, std::span<const Row> rows,
                     const GradientSum* gradients, GradientSum* histogram) {
  for (size_t f = features.begin; f < features.end; ++f)
    std::fill_n(histogram + f * histogram_stride, bins.columns[f].count + 1, GradientSum{});
  GradientSum* const first = histogram + features.begin * histogram_stride;
  const uint8_t* const cells = bins.by_row.data() + features.begin;
  const size_t width = bins.columns.size();
  const size_t count = features.size();
  for (const Row row : rows) {
    const GradientSum pair = gradients[row];
    const uint8_t* own = cells + row * width;
    for (size_t f = 0; f < count; ++f) {
      GradientSum& sums = first[f * histogram_stride + own[f]];
      sums = sums + pair;
    }
  }
}

void subtract_histogram(const Bins& bins, Range features, const GradientSum* child,
                        GradientSum* parent) {
  for (size_t f = features.begin; f < features.end; ++f) {
    const size_t end = f * histogram_stride + bins.columns[f].count + 1;
    for (size_t b = f * histogram_stride; b < end; ++b) parent[b] = parent[b] - child[b];
  }
}

void find_best_split(const Bins& bins, Range features, const GradientSum* histogram,
                     GradientSum total, const SplitParams& params, StepBounds bounds,
                     SplitEntry& best) {
  for (size_t f = features.begin; f < features.end; ++f) {
    const GradientSum* own = histogram + f * histogram_stride;
    const size_t count = bins.columns[f].count;
    const auto split = [&](const auto& score_of) {
      return bins.columns[f].categorical
                 ? split_categorical({own, count + 1}, total, params, score_of, best)
                 : split_numeric({own, count}, own[count], total, params, score_of, best);
    };
    if (params.monotonic.empty() ? split(FreeSplits{})
                                 : split(MonotonicSplits{params, bounds, params.direction(f)}))
      best.feature = static_cast<uint32_t>(f);
  }
}

}  // namespace workings
