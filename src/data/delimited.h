#pragma once

#include "data/read.h"
#include "data/source.h"

namespace workings {

// A table split by commas, semicolons or tabs. Blank rows are skipped.
Table read_delimited(LineSource& lines, const ReadOptions& options);

}  // namespace workings
