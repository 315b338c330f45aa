#pragma once

#include "data/read_options.h"
#include "data/row_source.h"

namespace workings {

// One tab as a table, for ReadOptions::open_workbook.
std::unique_ptr<RowSource> open_workbook(ByteSource& bytes, const ReadOptions& options);

}  // namespace workings
