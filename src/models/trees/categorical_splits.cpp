// The search for a categorical feature's best split. A missing value counts as one more category,
// and a group holds the tallies of one category.
#include <algorithm>

#include "models/trees/splitter.h"

namespace workings {
namespace {

constexpr size_t max_levels_to_enumerate = 10;

}  // namespace

// Tries every partition of the categories into two sets.
LevelSet Splitter::best_subset(std::span<const std::span<const Tally>> groups, double& purity) {
  // Each subset has its sum for each slot, then its weight and its row count. They are those of a
  // smaller subset plus one group.
  const size_t slots = totals_.size();
  const size_t width = slots + 2;
  const size_t all = (size_t{1} << groups.size()) - 1;
  sums_.resize(std::max(sums_.size(), (all + 1) * width));
  std::fill_n(sums_.begin(), width, 0);
  const auto sums = [&](size_t subset) { return sums_.data() + subset * width; };
  for (size_t subset = 1; subset <= all; ++subset) {
    std::copy_n(sums(subset & (subset - 1)), width, sums(subset));
    for (const Tally& tally : groups[std::countr_zero(subset)]) {
      sums(subset)[tally.slot] += tally.statistic;
      sums(subset)[slots] += tally.weight;
      sums(subset)[slots + 1] += tally.rows;
    }
  }
  size_t best = 0;
  for (size_t subset = 1; subset <= all / 2; ++subset) {
    const double* left = sums(subset);
    const double* right = sums(all - subset);
    if (std::min(left[slots + 1], right[slots + 1]) < static_cast<double>(min_leaf_) ||
        std::min(left[slots], right[slots]) < min_leaf_weight_)
      continue;
    const double own =
        purity_of({left, slots}, left[slots]) + purity_of({right, slots}, right[slots]);
    if (own <= purity) continue;
    purity = own;
    best = subset;
  }
  LevelSet levels;
  for (size_t g = 0; g < groups.size(); ++g) levels[groups[g][0].rank] = (best >> g & 1) != 0;
  return levels;
}

// Sorts the categories by one class's proportion, or by their mean target, and splits that order
// like a number. For two classes and for regression this finds the optimum (Breiman et al., 1984).
LevelSet Splitter::best_prefix(std::span<std::span<const Tally>> groups,
                               FunctionRef<double(const Tally&)> statistic_of_tally,
                               double& purity) {
  std::array<double, LevelSet().size()> means;
  for (const std::span<const Tally> group : groups) {
    double statistic = 0;
    double weight = 0;
    for (const Tally& tally : group) {
      statistic += statistic_of_tally(tally);
      weight += tally.weight;
    }
    means[group[0].rank] = statistic / weight;
  }
  std::ranges::sort(groups, {}, [&](std::span<const Tally> group) {
    return std::pair(means[group[0].rank], group[0].rank);
  });
  reordered_.clear();
  for (const auto group : groups) reordered_.insert(reordered_.end(), group.begin(), group.end());
  const Boundary found = best_boundary(reordered_);
  LevelSet levels;
  if (found.purity <= purity) return levels;
  purity = found.purity;
  for (size_t place = 0; place < found.place; ++place) levels[reordered_[place].rank] = true;
  return levels;
}

void Splitter::split_categorical(std::span<const Tally> tallies, uint32_t missing,
                                 SplitRecord& split) {
  groups_.clear();
  LevelSet present;
  for (auto first = tallies.begin(); first != tallies.end(); first = groups_.back().end()) {
    groups_.emplace_back(first, std::find_if(first, tallies.end(), [&](const Tally& tally) {
                           return tally.rank != first->rank;
                         }));
    present[first->rank] = true;
  }
  const auto keep = [&](const LevelSet& left) {
    if (left.none()) return;
    split.left_levels = left;
    split.right_levels = present & ~left;
    split.missing_left = present[missing] ? std::optional<bool>(left[missing]) : std::nullopt;
  };
  const size_t slots = totals_.size();
  if (!helper_ && (slots > 2 || min_leaf_ > 1 || min_leaf_weight_ > 0) &&
      groups_.size() <= max_levels_to_enumerate)
    return keep(best_subset(groups_, split.purity));
  const auto orders = [](size_t count) { return count > 2 ? count : 1; };
  for (uint32_t slot = 0; slot < orders(slots); ++slot) {
    const auto own = [&](const Tally& tally) { return tally.slot == slot ? tally.statistic : 0; };
    keep(best_prefix(groups_, own, split.purity));
  }
  // Each output proposes orders, and all the outputs judge them.
  for (size_t output = 0; output < others_.size(); ++output) {
    for (uint32_t slot = 0; slot < orders(other_output(output, samples_).totals_.size()); ++slot) {
      const auto other = [&](const Tally& tally) {
        return helper_->slots_[tally.sample] == slot ? helper_->statistic_of(tally.sample) : 0;
      };
      keep(best_prefix(groups_, other, split.purity));
    }
  }
}

}  // namespace workings
