#pragma once

#include "files/read_options.h"
#include "files/records.h"
#include "files/row_source.h"

// Finds the table among the records of a text file or of a workbook's tab.
namespace workings {

class RecordSource {
 public:
  virtual ~RecordSource() = default;
  // The next record's fields, valid until the next call. Empty at the end.
  virtual std::optional<Fields> next() = 0;
  // The line on which that record starts.
  virtual size_t line() const = 0;

  // Set if the format declares its columns. The first record then has their names, and the rest are
  // data.
  std::vector<Declaration> declarations;
  Notes notes;
};

// `table` has its file and format, and no columns yet.
std::unique_ptr<RowSource> open_grid(std::unique_ptr<RecordSource> records, Table table,
                                     const ReadOptions& options);

}  // namespace workings
