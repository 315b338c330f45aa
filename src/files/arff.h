#pragma once

#include "files/read_options.h"
#include "files/row_source.h"
#include "files/source.h"

// Weka's format, dense or sparse.
namespace workings {

bool looks_like_arff(std::string_view head);
std::unique_ptr<RowSource> open_arff(std::unique_ptr<LineSource> lines, const ReadOptions& options);

}  // namespace workings
