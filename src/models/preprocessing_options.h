#pragma once

#include <optional>

namespace workings {

// --embedding and --max-categories, which several families take.
struct PreprocessingOptions {
  std::optional<size_t> embedding_bins;
  std::optional<size_t> max_categories;
};

}  // namespace workings
