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

}  // namespace workings
