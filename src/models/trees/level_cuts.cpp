// The splitter's search among sets of categories. A missing cell is one more category.
#include <algorithm>

#include "models/trees/splitter.h"

namespace workings {
namespace {

constexpr size_t most_levels_to_enumerate = 10;

}  // namespace

// Every way to part the groups in two.
LevelSet Splitter::best_subset(std::span<const std::span<const Tally>> groups, double& purity) {
  // For each subset, its amounts by slot, its weight and its rows: those of a smaller one, plus a
  // group.
  const size_t slots = totals_.size();
  const size_t width = slots + 2;
  const size_t all = (size_t{1} << groups.size()) - 1;
  sums_.resize(std::max(sums_.size(), (all + 1) * width));
  std::fill_n(sums_.begin(), width, 0);
  const auto sums = [&](size_t subset) { return sums_.data() + subset * width; };
  for (size_t subset = 1; subset <= all; ++subset) {
    std::copy_n(sums(subset & (subset - 1)), width, sums(subset));
    for (const Tally& tally : groups[std::countr_zero(subset)]) {
      sums(subset)[tally.slot] += tally.amount;
      sums(subset)[slots] += tally.weight;
      sums(subset)[slots + 1] += tally.rows;
    }
  }
  size_t best = 0;
  for (size_t subset = 1; subset <= all / 2; ++subset) {
    const double* left = sums(subset);
    const double* right = sums(all - subset);
    if (std::min(left[slots + 1], right[slots + 1]) < static_cast<double>(min_leaf_) ||
        std::min(left[slots], right[slots]) < least_weight_)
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

// With the groups in order of one class's share, or of their mean, cuts them as if they were
// numbers. For two classes and for regression, the best of all subsets is among these (Breiman).
LevelSet Splitter::best_prefix(std::span<std::span<const Tally>> groups, uint32_t slot,
                               double& purity) {
  std::array<double, LevelSet().size()> means;
  for (const std::span<const Tally> group : groups) {
    double amount = 0;
    double weight = 0;
    for (const Tally& tally : group) {
      amount += tally.slot == slot ? tally.amount : 0;
      weight += tally.weight;
    }
    means[group[0].rank] = amount / weight;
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

void Splitter::cut_levels(std::span<const Tally> tallies, uint32_t missing, Cut& cut) {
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
    cut.left_levels = left;
    cut.right_levels = present & ~left;
    cut.missing_left = present[missing] ? std::optional<bool>(left[missing]) : std::nullopt;
  };
  const size_t slots = totals_.size();
  if ((slots > 2 || min_leaf_ > 1 || least_weight_ > 0) &&
      groups_.size() <= most_levels_to_enumerate)
    return keep(best_subset(groups_, cut.purity));
  for (uint32_t slot = 0; slot < (slots > 2 ? slots : 1); ++slot)
    keep(best_prefix(groups_, slot, cut.purity));
}

}  // namespace workings
