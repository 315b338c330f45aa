#pragma once

#include "data/array_header.h"
#include "data/row_source.h"

namespace workings {

// An IDX or NumPy array, with a row for each step along its first dimension. Pictures stay bytes.
// `labels_path` names another array, for a last column "label"; it may be empty.
std::unique_ptr<RowSource> open_array(ByteSource& source, const std::string& labels_path);

}  // namespace workings
