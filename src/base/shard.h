#pragma once

#include <span>

#include "base/row.h"

namespace workings {

// One of `count` round-robin parts of a table's rows: index, index + count, index + 2 count…
// A global row numbers the whole table, and a local row numbers the shard. The default is all rows.
struct Shard {
  size_t index = 0;
  size_t count = 1;

  bool is_whole() const { return count == 1; }
  bool holds(size_t row) const { return is_whole() || row % count == index; }
  size_t size(size_t global_rows) const { return (global_rows + count - 1 - index) / count; }
  size_t global_row(size_t local) const { return local * count + index; }
  // The shard must hold the row.
  Row local_row(size_t row) const { return static_cast<Row>(is_whole() ? row : row / count); }
  // Skips the rows that other shards hold.
  Rows local_rows(std::span<const Row> rows) const {
    Rows locals;
    for (const Row row : rows) {
      if (holds(row)) locals.push_back(local_row(row));
    }
    return locals;
  }
};

}  // namespace workings
