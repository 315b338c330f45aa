#include "base/split.h"

#include <algorithm>
#include <map>

namespace workings {
namespace {

// The rows as units that a split may not part: each is a row and its copies.
class SplitUnits {
 public:
  SplitUnits(const Rows& rows, const RowLabels& labels, Random& random)
      : rows_(rows), firsts_(first_copies(rows, labels.copies)), sizes_(rows.size()) {
    for (Row i = 0; i < rows.size(); ++i) {
      if (sizes_[firsts_[i]]++ == 0)
        by_class[labels.task == Task::classification ? labels.targets[rows[i]] : 0].push_back(i);
    }
    for (auto& [target, units] : by_class) random.shuffle(std::span(units));
  }

  size_t size_of(Row unit) const { return sizes_[unit]; }

  // `parts` has a number for each unit.
  Split setting_aside(const Rows& parts, Row part) const {
    Split split;
    for (size_t i = 0; i < rows_.size(); ++i)
      (parts[firsts_[i]] == part ? split.set_aside : split.kept).push_back(rows_[i]);
    for (Rows* side : {&split.kept, &split.set_aside}) {
      if (!std::ranges::is_sorted(*side)) std::ranges::sort(*side);
    }
    return split;
  }

  std::map<double, Rows> by_class;  // shuffled; a unit is the position of its first row

 private:
  const Rows& rows_;
  Rows firsts_;
  Rows sizes_;
};

}  // namespace

Rows first_copies(std::span<const Row> rows, const Rows& copies) {
  Rows firsts = all_rows(rows.size());
  if (copies.empty()) return firsts;
  Rows position_of(copies.size(), UINT32_MAX);
  for (Row i = 0; i < rows.size(); ++i) {
    Row& position = position_of[copies[rows[i]]];
    firsts[i] = position = std::min(position, i);
  }
  return firsts;
}

Split split_rows(const Rows& rows, const RowLabels& labels, double fraction, Random random) {
  if (fraction == 0 && std::ranges::is_sorted(rows)) return {rows, {}};
  const SplitUnits units(rows, labels, random);
  Rows is_set_aside(rows.size());
  size_t seen = 0;
  size_t taken = 0;
  for (const auto& [target, own] : units.by_class) {
    // Rounding the running total carries each class's remainder to the next.
    for (const Row unit : own) seen += units.size_of(unit);
    const auto due = static_cast<size_t>(std::lround(fraction * static_cast<double>(seen)));
    for (size_t i = 0; i + 1 < own.size() && taken < due; ++i) {
      is_set_aside[own[i]] = 1;
      taken += units.size_of(own[i]);
    }
  }
  return units.setting_aside(is_set_aside, 1);
}

std::vector<Split> deal_folds(const Rows& rows, const RowLabels& labels, size_t count,
                              Random random) {
  const SplitUnits units(rows, labels, random);
  Rows fold_of(rows.size());
  std::vector<size_t> sizes(count);
  for (const auto& [target, own] : units.by_class) {
    for (const Row unit : own) {
      fold_of[unit] = static_cast<Row>(std::ranges::min_element(sizes) - sizes.begin());
      sizes[fold_of[unit]] += units.size_of(unit);
    }
  }
  std::vector<Split> folds;
  for (Row fold = 0; fold < count; ++fold) folds.push_back(units.setting_aside(fold_of, fold));
  return folds;
}

Rows spaced_rows(const Rows& rows, size_t most) {
  Rows some(std::min(most, rows.size()));
  for (size_t i = 0; i < some.size(); ++i) some[i] = rows[i * rows.size() / some.size()];
  return some;
}

}  // namespace workings
