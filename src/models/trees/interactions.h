#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace workings {

// Interaction constraints: all the splits on the way to a leaf must be on features of one group.
using FeatureGroups = std::vector<std::vector<size_t>>;

// For each of `width` features, whether a node may split on it after splits on those in `path`.
inline std::vector<uint8_t> allowed_features(const FeatureGroups& groups,
                                             const std::vector<uint32_t>& path, size_t width) {
  std::vector<uint8_t> allowed(width);
  for (const std::vector<size_t>& group : groups) {
    const auto is_member = [&](uint32_t feature) { return std::ranges::count(group, feature) > 0; };
    if (!std::ranges::all_of(path, is_member)) continue;
    for (const size_t feature : group) allowed[feature] = 1;
  }
  return allowed;
}

}  // namespace workings
