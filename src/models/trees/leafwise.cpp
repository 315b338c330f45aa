#include "models/trees/leafwise.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

constexpr double min_hessian = 1e-3;
constexpr double category_smoothing = 10;
// A gain that is within the rounding error of the scores counts as no gain.
constexpr double min_relative_gain = 1e-12;
// The histograms of this many features fit in the L1 and L2 caches.
constexpr size_t features_at_once = 16;

}  // namespace

LeafwiseGrower::LeafwiseGrower(const Bins& bins, const LeafwiseSettings& settings, size_t threads)
    : bins_(bins),
      settings_(settings),
      tuner_(std::min(threads, bins.columns.size())),
      quantized_(bins.rows),
      order_(bins.rows),
      spare_(bins.rows),
      splits_(threads) {}

// Converts the gradient pairs to fixed point, in units small enough to keep their precision and
// large enough that no sum overflows. Returns their total.
GradientSum LeafwiseGrower::quantize(const GradientPairs& pairs) {
  constexpr double tiny = 1e-200;
  double g_total = tiny;
  double h_total = tiny;
  for (size_t r = 0; r < bins_.rows; ++r) {
    g_total += std::abs(pairs[r].gradient);
    h_total += pairs[r].hessian;
  }
  const int row_bits = static_cast<int>(std::bit_width(bins_.rows));
  g_unit_ = std::ldexp(1, std::ilogb(g_total) - 61);
  h_unit_ = std::ldexp(1, std::ilogb(std::max(h_total, min_hessian)) - 61);
  params_ = {.rows_mask = (int64_t{1} << row_bits) - 1,
             .min_leaf = static_cast<int64_t>(std::min(settings_.min_leaf, bins_.rows)),
             .min_hessian = (min_hessian + settings_.l2) / h_unit_,
             .l2 = settings_.l2 / h_unit_,
             .category_smoothing = category_smoothing / h_unit_,
             .monotonic = settings_.monotonic};
  const double per_g = 1 / g_unit_;
  const double per_h = 1 / h_unit_;
  const int64_t h_mask = ~params_.rows_mask;
  GradientSum total;
  for (size_t r = 0; r < bins_.rows; ++r) {
    quantized_[r] = {static_cast<int64_t>(pairs[r].gradient * per_g),
                     (static_cast<int64_t>(pairs[r].hessian * per_h) & h_mask) + 1};
    total = total + quantized_[r];
  }
  return total;
}

bool LeafwiseGrower::may_split(const Leaf& leaf) const {
  return leaf.depth < settings_.max_depth && leaf.rows.size() / 2 >= settings_.min_leaf;
}

// Finds the best split of a leaf and of its sibling. Only the first leaf's histogram is built from
// rows. The sibling holds the parent's histogram, and gets its own by subtraction.
void LeafwiseGrower::evaluate_splits(Leaf& smaller, Leaf* sibling) {
  if (!may_split(sibling != nullptr ? *sibling : smaller)) return;
  if (smaller.histogram == histograms_.size())
    histograms_.emplace_back(bins_.columns.size() * histogram_stride);
  const std::array leaves{&smaller, sibling};
  const size_t threads = tuner_.threads();
  parallel_for(threads, [&](size_t thread) {
    const Range own = shard_range(bins_.columns.size(), thread, threads);
    std::array<SplitEntry, 2> splits;
    for (size_t first = own.begin; first < own.end; first += features_at_once) {
      const Range features{first, std::min(own.end, first + features_at_once)};
      GradientSum* histogram = histograms_[smaller.histogram].data();
      build_histogram(bins_, features, {&order_[smaller.rows.begin], smaller.rows.size()},
                      quantized_.data(), histogram);
      if (sibling != nullptr)
        subtract_histogram(bins_, features, histogram, histograms_[sibling->histogram].data());
      for (const size_t l : {0, 1}) {
        if (leaves[l] == nullptr || !may_split(*leaves[l])) continue;
        find_best_split(bins_, features, histograms_[leaves[l]->histogram].data(), leaves[l]->sums,
                        params_, leaves[l]->bounds, splits[l]);
      }
    }
    splits_[thread] = splits;
  });
  for (size_t l = 0; l < 2 && leaves[l] != nullptr; ++l) {
    Leaf& leaf = *leaves[l];
    for (size_t thread = 0; thread < threads; ++thread) {
      if (splits_[thread][l].score > leaf.split.score) leaf.split = splits_[thread][l];
    }
    leaf.gain = leaf.split.score * (1 - min_relative_gain) -
                (settings_.monotonic.empty() ? params_.score(leaf.sums)
                                             : params_.score_within(leaf.sums, leaf.bounds));
  }
}

// After a split on a constrained feature, no leaf below one child may pass the midpoint of the two
// children's steps. So every leaf on one side stays above every leaf on the other.
void LeafwiseGrower::bound_children(const Leaf& parent, Leaf& left, Leaf& right) const {
  left.bounds = right.bounds = parent.bounds;
  const int direction = params_.direction(parent.split.feature);
  if (direction == 0) return;
  const double middle = std::midpoint(params_.step_within(left.sums, parent.bounds),
                                      params_.step_within(right.sums, parent.bounds));
  (direction > 0 ? left : right).bounds.high = middle;
  (direction > 0 ? right : left).bounds.low = middle;
}

size_t LeafwiseGrower::partition(const Leaf& leaf) {
  std::array<uint8_t, LevelSet().size()> goes_left{};
  for (size_t b = 0; b <= bins_.columns[leaf.split.feature].count; ++b)
    goes_left[b] = leaf.split.left_bins[b] ? 1 : 0;
  const uint8_t* bins = &bins_.by_column[leaf.split.feature * bins_.rows];
  Row* left = &order_[leaf.rows.begin];
  Row* right = spare_.data();
  for (const Row row : std::span(left, leaf.rows.size())) {
    const size_t is_left = goes_left[bins[row]];
    *left = *right = row;
    left += is_left;
    right += 1 - is_left;
  }
  std::copy(spare_.data(), right, left);
  return left - order_.data();
}

SplitRule LeafwiseGrower::rule_for(const SplitEntry& split) const {
  const Bins::Column& column = bins_.columns[split.feature];
  SplitRule rule{.feature = split.feature, .missing_left = split.left_bins[column.count]};
  if (column.categorical) {
    rule.levels = LevelSet(split.left_bins).reset(column.count);
  } else {
    rule.threshold = split.last_left + 1 < column.count ? column.thresholds[split.last_left]
                                                        : SplitRule::any_number;
  }
  return rule;
}

Tree LeafwiseGrower::grow(const GradientPairs& pairs, uint32_t output, double* scores,
                          const LeafStep& leaf_step) {
  const Stopwatch clock;
  std::iota(order_.begin(), order_.end(), 0);
  Tree tree(bins_.rows);
  std::vector<Leaf> leaves{{.rows = {0, bins_.rows}, .sums = quantize(pairs)}};
  evaluate_splits(leaves[0], nullptr);
  for (size_t histograms = 1; leaves.size() < settings_.leaves;) {
    Leaf& left = *std::ranges::max_element(leaves, {}, &Leaf::gain);
    if (!(left.gain > 0)) break;
    const Leaf parent = left;
    const size_t middle = partition(parent);
    const uint32_t node = tree.split(parent.node, rule_for(parent.split),
                                     middle - parent.rows.begin, parent.rows.end - middle);
    left = {node, {parent.rows.begin, middle}, parent.depth + 1, parent.split.left};
    Leaf right{node + 1, {middle, parent.rows.end}, left.depth, parent.sums - left.sums};
    bound_children(parent, left, right);
    auto [smaller, larger] =
        left.rows.size() <= right.rows.size() ? std::pair{&left, &right} : std::pair{&right, &left};
    if (leaves.size() + 1 < settings_.leaves && may_split(*larger)) {
      larger->histogram = parent.histogram;
      smaller->histogram = histograms++;
      evaluate_splits(*smaller, larger);
    }
    leaves.push_back(right);
  }
  for (const Leaf& leaf : leaves) {
    const double hessian = params_.hessian(leaf.sums) * h_unit_;
    double value = -settings_.rate * static_cast<double>(leaf.sums.g) * g_unit_ /
                   (std::max(hessian, min_hessian) + settings_.l2);
    if (leaf_step) value = settings_.rate * leaf_step({&order_[leaf.rows.begin], leaf.rows.size()});
    const double unit = settings_.rate * g_unit_ / h_unit_;
    if (!settings_.monotonic.empty())
      value = std::clamp(value, leaf.bounds.low * unit, leaf.bounds.high * unit);
    tree.set_values(leaf.node, std::array{LeafValue{output, value}});
    for (size_t r = leaf.rows.begin; r < leaf.rows.end; ++r) scores[order_[r]] += value;
  }
  tuner_.took(clock.seconds(), 1);
  return tree;
}

}  // namespace workings
