#pragma once

#include "table/table.h"

namespace workings {

// The reader of one format.
class RowSource {
 public:
  virtual ~RowSource() = default;
  // Fills the table, which must be empty, with about this many rows, or with all that are left.
  virtual void read(size_t max_rows) = 0;

  Table table;
};

}  // namespace workings
