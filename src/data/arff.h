#pragma once

#include "data/read_options.h"
#include "data/row_source.h"
#include "data/source.h"

// Weka's format, dense or sparse.
namespace workings {

bool looks_like_arff(std::string_view head);
std::unique_ptr<RowSource> open_arff(std::unique_ptr<LineSource> lines, const ReadOptions& options);

}  // namespace workings
