#pragma once

#include "files/array_header.h"
#include "files/read_options.h"
#include "files/row_source.h"

namespace workings {

// Reads an IDX or NumPy array, whose first dimension is the rows. Images stay bytes. A last column
// "label" comes from `labels`, or else from the file that the options name.
std::unique_ptr<RowSource> open_array(ByteSource& source, const ReadOptions& options,
                                      std::optional<ByteSource> labels = std::nullopt);

}  // namespace workings
