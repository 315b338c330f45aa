#pragma once

#include "files/read_options.h"
#include "files/row_source.h"
#include "xlsx/spreadsheet.h"

namespace workings {

// One tab as a table. `table` has its file and format, and no columns yet.
std::unique_ptr<RowSource> open_tab(std::unique_ptr<Spreadsheet> book, Table table,
                                    const ReadOptions& options);

}  // namespace workings
