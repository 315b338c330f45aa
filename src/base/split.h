#pragma once

#include "base/examples.h"
#include "base/random.h"

namespace workings {

struct Split {
  Rows kept;
  Rows set_aside;
};

// Sets aside about `fraction` of `rows`; both lists come in file order. For classification each
// class gives its share, but keeps at least one row.
Split split_rows(const Rows& rows, const std::vector<double>& targets, Task task, double fraction,
                 Random random);

// Each row is set aside in exactly one fold, and each class is spread evenly over them.
std::vector<Split> deal_folds(const Rows& rows, const std::vector<double>& targets, Task task,
                              size_t count, Random random);

// At most so many of the rows, evenly spaced.
Rows spaced_rows(const Rows& rows, size_t most);

}  // namespace workings
