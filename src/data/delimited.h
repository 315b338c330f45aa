#pragma once

#include "data/read.h"
#include "data/source.h"

namespace workings {

// A table split by commas, semicolons or tabs. Blank rows are skipped.
Table read_delimited(LineSource& lines, const ReadOptions& options);

// Rows that a person typed, split by commas. `name` stands for the file in messages.
Table read_typed_rows(const std::vector<std::string>& rows, const std::string& name,
                      bool has_header = false);

}  // namespace workings
