#pragma once

#include "base/examples.h"
#include "base/random.h"

namespace workings {

struct Split {
  Rows train;
  Rows held_out;
};

// What a split needs to know about every row. It borrows the lists.
struct RowLabels {
  const std::vector<double>& targets;
  Task task;
  const Rows& duplicates;  // as in Examples

  static RowLabels of(const Examples& examples) {
    return {examples.targets, examples.task, examples.duplicates};
  }
};

// For each of `rows`, the position in that list of its first duplicate, which may be itself.
Rows first_duplicates(std::span<const Row> rows, const Rows& duplicates);

// Holds out about `fraction` of `rows`; both lists come in file order. For classification the split
// is stratified, and each class keeps at least one training row. Duplicates stay together.
Split split_rows(const Rows& rows, const RowLabels& labels, double fraction, Random random);

// Stratified k-fold: each row is held out in exactly one fold, together with its duplicates.
std::vector<Split> k_fold_splits(const Rows& rows, const RowLabels& labels, size_t count,
                                 Random random);

// At most `most` of the rows, evenly spaced.
Rows spaced_rows(const Rows& rows, size_t most);

}  // namespace workings
