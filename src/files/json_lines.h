#pragma once

#include "files/read_options.h"
#include "files/row_source.h"
#include "files/source.h"

// A JSON object on each line, or one list of objects. Each object is a row.
namespace workings {

bool looks_like_json_rows(std::string_view head);
// Whether the first line is a complete object and another line follows, which a single JSON
// document never has.
bool has_several_json_lines(std::string_view head);

std::unique_ptr<RowSource> open_json_rows(std::unique_ptr<LineSource> lines,
                                          const ReadOptions& options);

}  // namespace workings
