#include "base/split.h"

#include <algorithm>
#include <map>

namespace workings {
namespace {

std::map<double, Rows> shuffled_classes(const Rows& rows, const std::vector<double>& targets,
                                        Task task, Random& random) {
  std::map<double, Rows> groups;
  for (const Row row : rows) groups[task == Task::classification ? targets[row] : 0].push_back(row);
  for (auto& [target, group] : groups) random.shuffle(std::span(group));
  return groups;
}

}  // namespace

Split split_rows(const Rows& rows, const std::vector<double>& targets, Task task, double fraction,
                 Random random) {
  if (fraction == 0 && std::ranges::is_sorted(rows)) return {rows, {}};
  Split split;
  size_t seen = 0;
  for (const auto& [target, group] : shuffled_classes(rows, targets, task, random)) {
    // Rounding the running total carries each class's remainder to the next.
    seen += group.size();
    const auto due = static_cast<size_t>(std::lround(fraction * static_cast<double>(seen)));
    const size_t count = std::min(due - split.set_aside.size(), group.size() - 1);
    for (size_t i = 0; i < group.size(); ++i) {
      (i < count ? split.set_aside : split.kept).push_back(group[i]);
    }
  }
  std::ranges::sort(split.kept);
  std::ranges::sort(split.set_aside);
  return split;
}

std::vector<Split> deal_folds(const Rows& rows, const std::vector<double>& targets, Task task,
                              size_t count, Random random) {
  std::vector<Split> folds(count);
  size_t dealt = 0;
  for (const auto& [target, group] : shuffled_classes(rows, targets, task, random)) {
    for (const Row row : group) folds[dealt++ % count].set_aside.push_back(row);
  }
  for (Split& fold : folds) {
    std::ranges::sort(fold.set_aside);
    std::ranges::set_difference(rows, fold.set_aside, std::back_inserter(fold.kept));
  }
  return folds;
}

Rows spaced_rows(const Rows& rows, size_t most) {
  Rows some(std::min(most, rows.size()));
  for (size_t i = 0; i < some.size(); ++i) some[i] = rows[i * rows.size() / some.size()];
  return some;
}

}  // namespace workings
