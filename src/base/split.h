#pragma once

#include "base/examples.h"
#include "base/random.h"

namespace workings {

struct Split {
  Rows train;
  Rows held_out;

  bool operator==(const Split&) const = default;
};

// What a split needs to know about every row. It borrows the lists.
struct RowLabels {
  const std::vector<double>& targets;
  Task task;
  const Rows& groups;  // these two are as in Examples
  std::span<const double> times;

  static RowLabels of(const Examples& examples) {
    return {examples.targets, examples.task, examples.groups, examples.times};
  }
};

// For each of `rows`, the position in that list of the first row of its group.
Rows first_of_groups(std::span<const Row> rows, const Rows& groups);

// Holds out about `fraction` of `rows`; both lists come in file order. With times, they are the
// latest rows. Otherwise they are whole groups, drawn at random. For classification that draw is
// stratified, and each class keeps at least one training row.
Split split_rows(const Rows& rows, const RowLabels& labels, double fraction, Random random);

// Stratified k-fold: each row is held out in exactly one fold, together with its group.
//
// With times, the folds are consecutive periods that make up the latest `fraction_in_time` of the
// rows, and each trains on all the rows before it. Too few distinct times give fewer folds.
std::vector<Split> k_fold_splits(const Rows& rows, const RowLabels& labels, size_t count,
                                 Random random, double fraction_in_time = 0.5);

// At most `most` of the rows, evenly spaced.
Rows spaced_rows(const Rows& rows, size_t most);

}  // namespace workings
