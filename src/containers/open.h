#pragma once

#include "files/read_options.h"
#include "files/row_source.h"

namespace workings {

// The table in a zip file or a compound file, for ReadOptions::open_container: a workbook's tab,
// NumPy's arrays, or a zipped file. It may point `bytes` at a file inside.
std::unique_ptr<RowSource> open_container(ByteSource& bytes, const ReadOptions& options);

}  // namespace workings
