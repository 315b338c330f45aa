#include "models/trees/leafwise.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

constexpr double least_curvature = 1e-3;
constexpr double level_smoothing = 10;
// A gain within the rounding of the sums is none.
constexpr double least_relative_gain = 1e-12;
// So many features' bins fit in the nearest caches.
constexpr size_t features_at_once = 16;

}  // namespace

LeafwiseGrower::LeafwiseGrower(const Bins& bins, const LeafwiseSettings& settings, size_t threads)
    : bins_(bins),
      settings_(settings),
      tuner_(std::min(threads, bins.columns.size())),
      steps_(bins.rows),
      order_(bins.rows),
      spare_(bins.rows),
      cuts_(threads) {}

// The units are chosen so that no sum can overflow.
Sums LeafwiseGrower::quantise(const Slopes& slopes) {
  constexpr double tiny = 1e-200;
  double g_total = tiny;
  double h_total = tiny;
  for (size_t r = 0; r < bins_.rows; ++r) {
    g_total += std::abs(slopes.g[r]);
    h_total += slopes.h[r];
  }
  const int row_bits = static_cast<int>(std::bit_width(bins_.rows));
  g_unit_ = std::ldexp(1, std::ilogb(g_total) - 61);
  h_unit_ = std::ldexp(1, std::ilogb(std::max(h_total, least_curvature)) - 61);
  rules_ = {.rows_mask = (int64_t{1} << row_bits) - 1,
            .min_leaf = static_cast<int64_t>(std::min(settings_.min_leaf, bins_.rows)),
            .least_h = (least_curvature + settings_.l2) / h_unit_,
            .l2 = settings_.l2 / h_unit_,
            .level_smoothing = level_smoothing / h_unit_};
  const double per_g = 1 / g_unit_;
  const double per_h = 1 / h_unit_;
  const int64_t h_mask = ~rules_.rows_mask;
  Sums total;
  for (size_t r = 0; r < bins_.rows; ++r) {
    steps_[r] = {static_cast<int64_t>(slopes.g[r] * per_g),
                 (static_cast<int64_t>(slopes.h[r] * per_h) & h_mask) + 1};
    total = total + steps_[r];
  }
  return total;
}

bool LeafwiseGrower::may_split(const Leaf& leaf) const {
  return leaf.depth < settings_.max_depth && leaf.rows.size() / 2 >= settings_.min_leaf;
}

// Counts one leaf's rows. Its sibling's histogram is their parent's, which it holds, less that.
void LeafwiseGrower::examine(Leaf& counted, Leaf* sibling) {
  if (!may_split(sibling != nullptr ? *sibling : counted)) return;
  if (counted.histogram == histograms_.size())
    histograms_.emplace_back(bins_.columns.size() * histogram_stride);
  const std::array leaves{&counted, sibling};
  const size_t threads = tuner_.threads();
  parallel_for(threads, [&](size_t thread) {
    const Range own = shard_range(bins_.columns.size(), thread, threads);
    std::array<BinCut, 2> cuts;
    for (size_t first = own.begin; first < own.end; first += features_at_once) {
      const Range features{first, std::min(own.end, first + features_at_once)};
      Sums* histogram = histograms_[counted.histogram].data();
      count_bins(bins_, features, {&order_[counted.rows.begin], counted.rows.size()}, steps_.data(),
                 histogram);
      if (sibling != nullptr)
        subtract_bins(bins_, features, histogram, histograms_[sibling->histogram].data());
      for (const size_t l : {0, 1}) {
        if (leaves[l] == nullptr || !may_split(*leaves[l])) continue;
        find_cut(bins_, features, histograms_[leaves[l]->histogram].data(), leaves[l]->sums, rules_,
                 cuts[l]);
      }
    }
    cuts_[thread] = cuts;
  });
  for (size_t l = 0; l < 2 && leaves[l] != nullptr; ++l) {
    Leaf& leaf = *leaves[l];
    for (size_t thread = 0; thread < threads; ++thread) {
      if (cuts_[thread][l].worth > leaf.cut.worth) leaf.cut = cuts_[thread][l];
    }
    leaf.gain = leaf.cut.worth * (1 - least_relative_gain) - rules_.worth(leaf.sums);
  }
}

size_t LeafwiseGrower::partition(const Leaf& leaf) {
  std::array<uint8_t, LevelSet().size()> goes_left{};
  for (size_t b = 0; b <= bins_.columns[leaf.cut.feature].count; ++b)
    goes_left[b] = leaf.cut.left_bins[b] ? 1 : 0;
  const uint8_t* bins = &bins_.by_column[leaf.cut.feature * bins_.rows];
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

Question LeafwiseGrower::question_for(const BinCut& cut) const {
  const Bins::Column& column = bins_.columns[cut.feature];
  Question question{.feature = cut.feature, .missing_left = cut.left_bins[column.count]};
  if (column.categorical) {
    question.levels = LevelSet(cut.left_bins).reset(column.count);
  } else {
    question.threshold =
        cut.last_left + 1 < column.count ? column.thresholds[cut.last_left] : Question::any_number;
  }
  return question;
}

Tree LeafwiseGrower::grow(const Slopes& slopes, uint32_t output, double* scores) {
  const Stopwatch clock;
  std::iota(order_.begin(), order_.end(), 0);
  Tree tree(bins_.rows);
  std::vector<Leaf> leaves{{.rows = {0, bins_.rows}, .sums = quantise(slopes)}};
  examine(leaves[0], nullptr);
  for (size_t histograms = 1; leaves.size() < settings_.leaves;) {
    Leaf& left = *std::ranges::max_element(leaves, {}, &Leaf::gain);
    if (!(left.gain > 0)) break;
    const Leaf parent = left;
    const size_t middle = partition(parent);
    const uint32_t node = tree.split(parent.node, question_for(parent.cut),
                                     middle - parent.rows.begin, parent.rows.end - middle);
    left = {node, {parent.rows.begin, middle}, parent.depth + 1, parent.cut.left};
    Leaf right{node + 1, {middle, parent.rows.end}, left.depth, parent.sums - left.sums};
    auto [smaller, larger] =
        left.rows.size() <= right.rows.size() ? std::pair{&left, &right} : std::pair{&right, &left};
    if (leaves.size() + 1 < settings_.leaves && may_split(*larger)) {
      larger->histogram = parent.histogram;
      smaller->histogram = histograms++;
      examine(*smaller, larger);
    }
    leaves.push_back(right);
  }
  for (const Leaf& leaf : leaves) {
    const double curvature = rules_.curvature(leaf.sums) * h_unit_;
    const double value = -settings_.rate * static_cast<double>(leaf.sums.g) * g_unit_ /
                         (std::max(curvature, least_curvature) + settings_.l2);
    tree.set_values(leaf.node, std::array{LeafValue{output, value}});
    for (size_t r = leaf.rows.begin; r < leaf.rows.end; ++r) scores[order_[r]] += value;
  }
  tuner_.took(clock.seconds(), 1);
  return tree;
}

}  // namespace workings
