#include "base/split.h"

#include <algorithm>
#include <map>

namespace workings {
namespace {

// Groups each row with its duplicates, since a split must not separate them.
class RowGroups {
 public:
  RowGroups(const Rows& rows, const RowLabels& labels, Random& random)
      : rows_(rows), firsts_(first_duplicates(rows, labels.duplicates)), sizes_(rows.size()) {
    for (Row i = 0; i < rows.size(); ++i) {
      if (sizes_[firsts_[i]]++ == 0)
        by_class[labels.task == Task::classification ? labels.targets[rows[i]] : 0].push_back(i);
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

}  // namespace

Rows first_duplicates(std::span<const Row> rows, const Rows& duplicates) {
  Rows firsts = all_rows(rows.size());
  if (duplicates.empty()) return firsts;
  Rows position_of(duplicates.size(), UINT32_MAX);
  for (Row i = 0; i < rows.size(); ++i) {
    Row& position = position_of[duplicates[rows[i]]];
    firsts[i] = position = std::min(position, i);
  }
  return firsts;
}

Split split_rows(const Rows& rows, const RowLabels& labels, double fraction, Random random) {
  if (fraction == 0 && std::ranges::is_sorted(rows)) return {rows, {}};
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
                                 Random random) {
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
  for (size_t i = 0; i < some.size(); ++i) some[i] = rows[i * rows.size() / some.size()];
  return some;
}

}  // namespace workings
