#include "models/trees/split_search.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "base/random.h"

namespace workings {
namespace {

// The gradient statistics of a rarer category are mostly noise, so it stays in the right child.
constexpr int64_t min_category_rows = 10;

// Σ (g − ḡ)² / Σ h, which a given split is expected to gain if its feature is noise.
double dispersion(const SplitSearch& leaf) {
  const double deviations =
      static_cast<double>(leaf.squares) - std::pow(static_cast<double>(leaf.total.g), 2) /
                                              static_cast<double>(leaf.params.rows(leaf.total));
  return std::max(0.0, deviations) /
         std::max(leaf.params.hessian(leaf.total) + leaf.params.l2, leaf.params.min_hessian);
}

// On noise, the best set of k categories gains 2k/π times the dispersion, and the best threshold on
// a number about 5 times. The difference is taken off a categorical split's score, or features with
// many categories would win by overfitting.
double selection_bias(size_t categories, const SplitSearch& leaf) {
  const double excess = 2 * std::numbers::inv_pi * static_cast<double>(categories) - 5;
  return std::max(0.0, excess) * dispersion(leaf);
}

double uniform_draw(uint64_t key) { return static_cast<double>(mix_bits(key) >> 11) * 0x1p-53; }

// Adding this to each gain and taking the largest draws a split from the softmax of the gains.
double gumbel_draw(uint64_t key) {
  static const auto quantiles = [] {
    std::array<float, 1024> all{};
    for (size_t q = 0; q < all.size(); ++q)
      all[q] = static_cast<float>(-std::log(-std::log((static_cast<double>(q) + 0.5) / 1024)));
    return all;
  }();
  return quantiles[mix_bits(key) % quantiles.size()];
}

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
  GradientSum best_left{};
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

void split_numeric(std::span<const GradientSum> bins, GradientSum missing, GradientSum total,
                   const SplitParams& params, const auto& score_of, SplitEntry& best) {
  for (const bool missing_left : {false, true}) {
    if (missing_left && params.rows(missing) == 0) break;
    const size_t moved =
        scan_bins(bins, missing_left ? missing : GradientSum{}, total, params, score_of, best);
    if (moved == 0) continue;
    best.last_left = moved;
    best.left_bins = LevelSet().set() >> (LevelSet().size() - moved - 1);
    // If this leaf had no missing values, they are sent to the larger child.
    best.left_bins[0] =
        params.rows(missing) > 0 ? missing_left : 2 * params.rows(best.left) > params.rows(total);
  }
}

// Sorts the categories by G / (H + smoothing) and splits that order like a number (Fisher, 1958),
// scanning from both ends as LightGBM does.
void split_categorical(std::span<const GradientSum> bins, const SplitSearch& leaf,
                       const auto& score_of, SplitEntry& best) {
  const SplitParams& params = leaf.params;
  std::array<std::pair<double, size_t>, LevelSet().size()> order;
  size_t count = 0;
  for (size_t b = 0; b < bins.size(); ++b) {
    if (params.rows(bins[b]) < std::min(min_category_rows, params.min_leaf)) continue;
    order[count++] = {
        static_cast<double>(bins[b].g) / (params.hessian(bins[b]) + params.category_smoothing), b};
  }
  std::sort(order.begin(), order.begin() + count);
  std::array<GradientSum, LevelSet().size()> sorted;
  for (size_t end = 0; end < 2; ++end) {
    for (size_t i = 0; i < count; ++i) sorted[i] = bins[order[i].second];
    // Rare categories stay on the right, so the left child takes at most half of the others.
    if (const size_t moved =
            scan_bins({sorted.data(), (count + 1) / 2}, {}, leaf.total, params, score_of, best)) {
      best.left_bins.reset();
      for (size_t i = 0; i < moved; ++i) best.left_bins[order[i].second] = true;
    }
    std::reverse(order.begin(), order.begin() + count);
  }
  best.score -= params.regularization.category_penalty * selection_bias(count, leaf);
}

// `noise` is the scale of the noise on each candidate's score.
SplitEntry split_on(const SplitSearch& search, size_t feature, double noise) {
  const SplitParams& params = search.params;
  const Bins::Column& column = search.bins.columns[feature];
  const GradientSum* first = search.histogram +
                             search.bins.group_starts[feature / kernels::group_width] +
                             feature % kernels::group_width;
  std::array<GradientSum, Bins::max_bins + 1> own;
  for (size_t b = 0; b <= column.count; ++b) own[b] = first[b * kernels::group_width];
  SplitEntry best;
  const auto scan = [&](const auto& score_of) {
    column.categorical ? split_categorical({own.data(), column.count + 1}, search, score_of, best)
                       : split_numeric({&own[1], column.count}, own[0], search.total, search.params,
                                       score_of, best);
  };
  const bool is_random = params.regularization.random_thresholds && !column.categorical;
  const auto split = [&](const auto& score_of) {
    if (noise == 0 && !is_random) return scan(score_of);
    // A draw depends on the left child's rows, so empty bins give a threshold no second chance.
    const uint64_t key = mix_bits(search.key - feature);
    scan([&](GradientSum left, GradientSum right, double h_left, double h_right) {
      const double score = score_of(left, right, h_left, h_right);
      if (!is_random) return score + noise * gumbel_draw(key + params.rows(left));
      return score == -HUGE_VAL ? score : uniform_draw(key + params.rows(left));
    });
    if (best.score == -HUGE_VAL) return;
    const GradientSum right = search.total - best.left;
    best.score = score_of(best.left, right, params.hessian(best.left) + params.l2,
                          params.hessian(right) + params.l2);
  };
  params.monotonic.empty()
      ? split(FreeSplits{})
      : split(MonotonicSplits{params, search.bounds, params.direction(feature)});
  return best;
}

double noise_scale(const SplitSearch& search) {
  const double noise = search.params.regularization.noise;
  return noise > 0 ? noise * dispersion(search) : 0;
}

}  // namespace

SplitEntry choose_split(const SplitSearch& search, size_t feature) {
  return split_on(search, feature, noise_scale(search));
}

void search_group(const SplitSearch& search, size_t group, BestFeature& best) {
  const Bins& bins = search.bins;
  const SplitRegularization& regularization = search.params.regularization;
  const size_t first = group * kernels::group_width;
  const size_t end = std::min(first + kernels::group_width, bins.columns.size());
  const bool are_free = search.params.monotonic.empty() && !regularization.random_thresholds;
  const double noise = noise_scale(search);
  const size_t always_tried = search.key % bins.columns.size();
  std::optional<std::array<double, kernels::group_width>> free_thresholds;
  for (size_t f = first; f < end; ++f) {
    if (!search.allowed.empty() && search.allowed[f] == 0) continue;
    if (regularization.feature_fraction < 1 && f != always_tried &&
        uniform_draw(search.key + f) >= regularization.feature_fraction)
      continue;
    const bool is_free = are_free && !bins.columns[f].categorical;
    if (is_free && !free_thresholds) {
      kernels::score_thresholds({search.histogram + bins.group_starts[group],
                                 search.histogram + bins.group_starts[group + 1]},
                                search.total, search.params, free_thresholds.emplace());
    }
    const double score = is_free ? (*free_thresholds)[f - first] : split_on(search, f, 0).score;
    double noisy = score;
    if (noise > 0) {
      // A feature with nothing to gain must not win by its noise, or the leaf would not be split.
      if (score <= search.params.leaf_score(search.total, search.bounds)) continue;
      noisy += noise * gumbel_draw(~search.key + f);
    }
    if (noisy > best.noisy_score) best = {score, static_cast<uint32_t>(f), noisy};
  }
}

}  // namespace workings
