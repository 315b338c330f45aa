#pragma once

#include "files/grid.h"
#include "files/source.h"

namespace workings {

// The records of a text whose fields are split at one character, and may be quoted.
std::unique_ptr<RecordSource> text_records(std::unique_ptr<LineSource> lines, char delimiter);

// How many fields each of the first records of such a text has.
std::vector<size_t> record_widths(std::string_view head, char delimiter);

}  // namespace workings
