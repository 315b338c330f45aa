#pragma once

#include "data/array_header.h"
#include "data/read_options.h"
#include "data/row_source.h"

namespace workings {

// An IDX or NumPy array, with a row for each step along its first dimension. Pictures stay bytes.
// The options' `labels` may name another array, for a last column "label".
std::unique_ptr<RowSource> open_array(ByteSource& source, const ReadOptions& options);

}  // namespace workings
