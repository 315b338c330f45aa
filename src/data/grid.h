#pragma once

#include "data/read_options.h"
#include "data/records.h"
#include "data/row_source.h"

// From the rows of a text file or of a workbook's tab to a table.
namespace workings {

class RecordSource {
 public:
  virtual ~RecordSource() = default;
  // They last until the next call. Empty at the end.
  virtual std::optional<Fields> next() = 0;
  // On which they start.
  virtual size_t line() const = 0;

  // If the format declares its columns. The first record then has their names, and the rest are
  // data.
  std::vector<Declaration> declarations;
  Notes notes;
};

// `table` has its file and format, and no columns yet.
std::unique_ptr<RowSource> open_grid(std::unique_ptr<RecordSource> records, Table table,
                                     const ReadOptions& options);

}  // namespace workings
