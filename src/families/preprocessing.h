#pragma once

#include "families/family.h"
#include "models/preprocessing_options.h"

// What the families that take --embedding or --max-categories share.
namespace workings {

inline void bind_embedding(PreprocessingOptions& options, OptionList& list) {
  list.add_fixed_by_start("embedding", options.embedding_bins, "N",
                          tr("Give each number a piecewise-linear embedding of at most N bins "
                             "(default: 0). Also for logistic and linear"));
}

inline void bind_max_categories(PreprocessingOptions& options, OptionList& list) {
  list.add_fixed_by_start("max-categories", options.max_categories, "N",
                          tr("Target-encode a column that has more categories (default: 255). "
                             "Also for boost"));
}

inline void check_preprocessing(const PreprocessingOptions& options) {
  constexpr size_t max_bins = 256;
  require_between("--embedding", options.embedding_bins, 0, max_bins);
  require_between("--max-categories", options.max_categories, 1, RawFeatures::max_levels);
}

inline InputNeeds with_preprocessing(InputNeeds needs, const PreprocessingOptions& options) {
  needs.embedding_bins = options.embedding_bins.value_or(0);
  needs.max_levels = options.max_categories.value_or(needs.max_levels);
  return needs;
}

}  // namespace workings
