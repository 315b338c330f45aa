#pragma once

#include "files/grid.h"
#include "files/source.h"

// Columns that are lined up by runs of spaces and tabs.
namespace workings {

// Whether the start of a text has such columns. `has_tabs` says whether splitting at tabs alone
// would also give columns.
bool looks_aligned(std::string_view head, bool has_tabs, const ReadOptions& options);

std::unique_ptr<RecordSource> aligned_records(std::unique_ptr<LineSource> lines);

}  // namespace workings
