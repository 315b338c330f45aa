#pragma once

#include "files/read_options.h"
#include "files/row_source.h"
#include "files/source.h"

namespace workings {

// A table split by commas, semicolons, tabs or bars.
std::unique_ptr<RowSource> open_delimited(std::unique_ptr<LineSource> lines,
                                          const ReadOptions& options);

// Rows that a person typed, split by commas. `name` stands for the file in messages.
Table read_typed_rows(const std::vector<std::string>& rows, const std::string& name,
                      bool has_header = false, const std::optional<MissingWords>& missing = {});

}  // namespace workings
