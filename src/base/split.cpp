#include "base/split.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"

namespace workings {
namespace {

// The groups of rows that a split must not separate.
class RowGroups {
 public:
  RowGroups(const Rows& rows, const RowLabels& labels, Random& random)
      : rows_(rows), firsts_(first_of_groups(rows, labels.groups)), sizes_(rows.size()) {
    // A group counts as its rarest class, so that every side gets its share of a rare event.
    std::vector<double> classes(rows.size());
    std::map<double, size_t> counts;
    for (Row i = 0; labels.task == Task::classification && i < rows.size(); ++i) {
      classes[i] = labels.targets[rows[i]];
      if (!labels.groups.empty()) ++counts[classes[i]];
    }
    for (Row i = 0; i < rows.size(); ++i) {
      double& own = classes[firsts_[i]];
      if (sizes_[firsts_[i]]++ > 0 && counts[classes[i]] < counts[own]) own = classes[i];
    }
    for (Row i = 0; i < rows.size(); ++i) {
      if (firsts_[i] == i) by_class[classes[i]].push_back(i);
    }
    for (auto& [target, groups] : by_class) random.shuffle(std::span(groups));
  }

  size_t size_of(Row group) const { return sizes_[group]; }

  // Holds out the groups whose entry in `parts` is `part`.
  Split holding_out(const Rows& parts, Row part) const {
    Split split;
    for (size_t i = 0; i < rows_.size(); ++i)
      (parts[firsts_[i]] == part ? split.held_out : split.train).push_back(rows_[i]);
    for (Rows* side : {&split.train, &split.held_out}) {
      if (!std::ranges::is_sorted(*side)) std::ranges::sort(*side);
    }
    return split;
  }

  std::map<double, Rows> by_class;  // shuffled; a group is the position of its first row

 private:
  const Rows& rows_;
  Rows firsts_;
  Rows sizes_;
};

// Up to `count` consecutive periods of about `size` rows each, the last of which ends with the
// latest row. Rows with equal times stay together, and the earliest time is never held out.
std::vector<Split> latest_periods(const Rows& rows, std::span<const double> times, size_t count,
                                  double size) {
  std::vector<double> sorted;
  for (const Row row : rows) sorted.push_back(times[row]);
  std::ranges::sort(sorted);
  const auto wanted = std::max<ptrdiff_t>(1, std::lround(size));
  std::vector<Split> periods;
  for (auto end = sorted.end(); periods.size() < count && end != sorted.begin();) {
    const auto ideal = end - std::min(wanted, end - sorted.begin());
    const auto [before, after] = std::equal_range(sorted.begin(), end, *ideal);
    const bool rounds_up = before == sorted.begin() || after - ideal < ideal - before;
    const auto begin = rounds_up && after != end ? after : before;
    if (begin == sorted.begin()) break;
    Split& split = *periods.emplace(periods.begin());
    for (const Row row : rows) {
      if (times[row] <= end[-1])
        (times[row] < *begin ? split.train : split.held_out).push_back(row);
    }
    end = begin;
  }
  return periods;
}

}  // namespace

Rows first_of_groups(std::span<const Row> rows, const Rows& groups) {
  Rows firsts = all_rows(rows.size());
  if (groups.empty()) return firsts;
  Rows position_of(groups.size(), UINT32_MAX);
  for (Row i = 0; i < rows.size(); ++i) {
    Row& position = position_of[groups[rows[i]]];
    firsts[i] = position = std::min(position, i);
  }
  return firsts;
}

Split split_rows(const Rows& rows, const RowLabels& labels, double fraction, Random random) {
  if (fraction == 0 && std::ranges::is_sorted(rows)) return {rows, {}};
  if (!labels.times.empty()) {
    const std::vector<Split> latest =
        latest_periods(rows, labels.times, 1, fraction * static_cast<double>(rows.size()));
    return latest.empty() ? Split{rows, {}} : latest[0];
  }
  const RowGroups groups(rows, labels, random);
  Rows is_held_out(rows.size());
  size_t seen = 0;
  size_t taken = 0;
  for (const auto& [target, members] : groups.by_class) {
    // Rounding the running total carries each class's remainder to the next.
    for (const Row group : members) seen += groups.size_of(group);
    const auto due = static_cast<size_t>(std::lround(fraction * static_cast<double>(seen)));
    for (size_t i = 0; i + 1 < members.size() && taken < due; ++i) {
      is_held_out[members[i]] = 1;
      taken += groups.size_of(members[i]);
    }
  }
  return groups.holding_out(is_held_out, 1);
}

std::vector<Split> k_fold_splits(const Rows& rows, const RowLabels& labels, size_t count,
                                 Random random, double fraction_in_time) {
  if (!labels.times.empty()) {
    const double size = fraction_in_time * static_cast<double>(rows.size());
    return latest_periods(rows, labels.times, count, size / static_cast<double>(count));
  }
  const RowGroups groups(rows, labels, random);
  Rows fold_of(rows.size());
  std::vector<size_t> sizes(count);
  for (const auto& [target, members] : groups.by_class) {
    for (const Row group : members) {
      fold_of[group] = static_cast<Row>(std::ranges::min_element(sizes) - sizes.begin());
      sizes[fold_of[group]] += groups.size_of(group);
    }
  }
  std::vector<Split> folds;
  for (Row fold = 0; fold < count; ++fold) folds.push_back(groups.holding_out(fold_of, fold));
  return folds;
}

Rows spaced_rows(const Rows& rows, size_t most) {
  Rows some(std::min(most, rows.size()));
  for (size_t i = 0; i < some.size(); ++i)
    some[i] = rows[shard_range(rows.size(), i, some.size()).begin];
  return some;
}

}  // namespace workings
