#include "base/split.h"

#include <algorithm>
#include <map>

namespace workings {

Split split_rows(const Rows& rows, const std::vector<double>& targets, Task task, double fraction,
                 Random random) {
  std::map<double, Rows> groups;
  for (const Row row : rows) groups[task == Task::classification ? targets[row] : 0].push_back(row);

  Split split;
  size_t seen = 0;
  for (auto& [target, group] : groups) {
    random.shuffle(std::span(group));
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

}  // namespace workings
