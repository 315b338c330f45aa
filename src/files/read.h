#pragma once

#include "files/read_options.h"
#include "table/table.h"

namespace workings {

// Detects the format of the bytes, and returns its reader. The bytes must outlive it.
std::unique_ptr<RowSource> open_rows(ByteSource& bytes, const ReadOptions& options);

// Reads a data file of any format, gzipped or not.
Table read_table(const std::string& path, const ReadOptions& options = {});
// The same, and appends the table's notes to `notes`.
Table read_table(const std::string& path, const ReadOptions& options, Notes& notes);

// The same, a block of rows at a time.
class TableReader {
 public:
  static constexpr size_t usual_cells = 2'000'000;  // a good size for a block

  TableReader(const std::string& path, const ReadOptions& options);
  ~TableReader();

  // Returns the same table each time, with the next rows in place of the last. Null at the end.
  Table* next(size_t max_rows);

 private:
  std::unique_ptr<ByteSource> bytes_;
  std::unique_ptr<RowSource> rows_;
  bool has_begun_ = false;
};

}  // namespace workings
