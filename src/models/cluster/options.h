#pragma once

#include <cstddef>
#include <optional>

namespace workings {

// k-means also takes an SVM's tolerance.
struct KmeansOptions {
  std::optional<size_t> clusters;
  std::optional<size_t> starts;
};

}  // namespace workings
