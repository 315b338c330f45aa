#pragma once

#include "data/table.h"

namespace workings {

// The reader of one format.
class RowSource {
 public:
  virtual ~RowSource() = default;
  // Adds about this many rows, or the rest, to the table, which has none.
  virtual void read(size_t most_rows) = 0;

  Table table;
};

}  // namespace workings
