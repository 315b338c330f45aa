#pragma once

#include "data/read.h"

// A table whose rows are shared out among ranks.
namespace workings {

// Every rank reads the whole file, a block at a time, and keeps only its own rows. Throws if the
// ranks see different files.
Table read_share(const std::string& path, const ReadOptions& options, const Ranks& ranks,
                 Notes& notes);

// The table as one process would have it, for what can be judged only on all the rows. Of a shared
// table, it has these columns' cells and no others.
class WholeColumns {
 public:
  WholeColumns(const Table& table, const std::vector<size_t>& columns);

  const Table& operator*() const { return gathered_ ? *gathered_ : table_; }

 private:
  const Table& table_;
  std::optional<Table> gathered_;
};

// Calls `work` with each of these columns' place in the list, and a table in which that column is
// whole. Threads share the columns, but notes and errors come as if they had been taken in order.
void for_whole_columns(const Table& table, const std::vector<size_t>& columns, Notes& notes,
                       FunctionRef<void(size_t place, const Table& whole, Notes& own)> work);

// Adds each rank's notes on its own rows.
void pool_notes(const Ranks& ranks, const Notes& own, Notes& notes);

}  // namespace workings
