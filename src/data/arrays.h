#pragma once

#include "data/array_header.h"
#include "data/read_options.h"
#include "data/row_source.h"

namespace workings {

// An IDX or NumPy array, with a row for each step along its first dimension. Pictures stay bytes.
// A last column "label" comes from `labels`, or else from the file that the options name.
std::unique_ptr<RowSource> open_array(ByteSource& source, const ReadOptions& options,
                                      std::optional<ByteSource> labels = std::nullopt);

}  // namespace workings
