#pragma once

#include "data/grid.h"
#include "data/source.h"

// Columns that are lined up by runs of spaces and tabs.
namespace workings {

// Whether the start of a text has such columns. `has_tabs` is whether tabs alone would give it
// columns too.
bool looks_aligned(std::string_view head, bool has_tabs, const ReadOptions& options);

std::unique_ptr<RecordSource> aligned_records(std::unique_ptr<LineSource> lines);

}  // namespace workings
