#pragma once

#include "data/read_options.h"
#include "data/row_source.h"
#include "data/source.h"

// A JSON object on each line, or one list of objects. Each object is a row.
namespace workings {

bool looks_like_json_rows(std::string_view head);
// Whether a whole object on the first line is followed by another, as it never is in one document.
bool has_several_json_lines(std::string_view head);

std::unique_ptr<RowSource> open_json_rows(std::unique_ptr<LineSource> lines,
                                          const ReadOptions& options);

}  // namespace workings
