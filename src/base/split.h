#pragma once

#include "base/examples.h"
#include "base/random.h"

namespace workings {

struct Split {
  Rows kept;
  Rows set_aside;
};

// What a split must know of every row. It borrows the lists.
struct RowLabels {
  const std::vector<double>& targets;
  Task task;
  const Rows& copies;  // as in Examples

  static RowLabels of(const Examples& examples) {
    return {examples.targets, examples.task, examples.copies};
  }
};

// For each of `rows`, the position in that list of the first of its copies.
Rows first_copies(std::span<const Row> rows, const Rows& copies);

// Sets aside about `fraction` of `rows`; both lists come in file order. For classification each
// class gives its share, but keeps at least one row. Copies stay together.
Split split_rows(const Rows& rows, const RowLabels& labels, double fraction, Random random);

// Each row is set aside in exactly one fold, with its copies, and each class is spread evenly over
// the folds.
std::vector<Split> deal_folds(const Rows& rows, const RowLabels& labels, size_t count,
                              Random random);

// At most so many of the rows, evenly spaced.
Rows spaced_rows(const Rows& rows, size_t most);

}  // namespace workings
