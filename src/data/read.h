#pragma once

#include "data/read_options.h"
#include "data/table.h"

namespace workings {

// Reads a CSV, xlsx, LIBSVM, IDX or NumPy file, gzipped or not. Its content tells which.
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
