#pragma once

#include "data/read_options.h"
#include "data/table.h"

namespace workings {

// The reader of whichever format the bytes are in. They must outlive it.
std::unique_ptr<RowSource> open_rows(ByteSource& bytes, const ReadOptions& options);

// Reads a data file of any format, gzipped or not.
Table read_table(const std::string& path, const ReadOptions& options = {});
// Also passes its notes on.
Table read_table(const std::string& path, const ReadOptions& options, Notes& notes);

// The same, a block of rows at a time.
class TableReader {
 public:
  static constexpr size_t usual_cells = 2'000'000;  // of a block

  TableReader(const std::string& path, const ReadOptions& options);
  ~TableReader();

  // Always the same table, with the next rows in place of the last. Null at the end.
  Table* next(size_t most_rows);

 private:
  std::unique_ptr<ByteSource> bytes_;
  std::unique_ptr<RowSource> rows_;
  bool has_begun_ = false;
};

}  // namespace workings
