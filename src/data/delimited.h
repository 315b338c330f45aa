#pragma once

#include "data/read.h"
#include "data/source.h"

namespace workings {

// A table split by commas, semicolons or tabs. Blank rows are skipped.
Table read_delimited(LineSource& lines, const ReadOptions& options);

// One row that a person typed, split by commas. `name` stands for the file in messages.
Table read_typed_row(const std::string& text, const std::string& name);

}  // namespace workings
