#pragma once

#include "files/read_options.h"
#include "files/row_source.h"
#include "xlsx/zip_file.h"

namespace workings {

// Reads one of the arrays that numpy.savez wrote, with another as its labels. The options `sheet`
// and `labels` may name them. `bytes` is pointed at the first.
std::unique_ptr<RowSource> open_npz(const ZipFile& zip, ByteSource& bytes,
                                    const ReadOptions& options);

}  // namespace workings
