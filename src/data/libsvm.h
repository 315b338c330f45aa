#pragma once

#include "data/row_source.h"
#include "data/source.h"

namespace workings {

// The first word of a trimmed line; empty at its end.
std::string_view take_token(std::string_view& line);
// Adds a row of "index:value index:value …". `column` words of the line came before it.
void add_entries(std::string_view line, const std::string& file, size_t line_number, size_t column,
                 SparseRows<double>& features);

bool looks_like_libsvm(std::string_view head);

// Lines of "label index:value index:value …", with rising indices. A # starts a comment.
// A line with no label has a missing one.
std::unique_ptr<RowSource> open_libsvm(std::unique_ptr<LineSource> lines);

}  // namespace workings
