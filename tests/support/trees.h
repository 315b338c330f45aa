#pragma once

#include "base/random.h"
#include "workflow/train.h"

namespace workings::test {

struct MixedTable {
  size_t rows = 60;
  size_t classes = 0;  // 0 for regression
  size_t levels = 5;   // of the category column
  double missing = 0;  // the share of input cells
};

// Columns fine, coarse, category and noise; a weight from 0 to 3; and a target y that follows the
// first three.
std::string mixed_csv(const MixedTable& shape, Random& random);

// On all the rows. The weight is dropped unless `values` names it.
TrainResult train_on(const Table& table, OptionValues values, size_t classes);

}  // namespace workings::test
