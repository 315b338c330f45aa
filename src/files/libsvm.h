#pragma once

#include "files/row_source.h"
#include "files/source.h"

namespace workings {

// Consumes the first word of a trimmed line. Empty at the end of the line.
std::string_view take_token(std::string_view& line);
// Adds a row of "index:value index:value …". `column` words of the line came before it.
void add_entries(std::string_view line, const std::string& file, size_t line_number, size_t column,
                 SparseRows<double>& features);

bool looks_like_libsvm(std::string_view head);

// Lines of "label index:value index:value …", with rising indices. A # starts a comment.
// A line with no label has a missing one.
std::unique_ptr<RowSource> open_libsvm(std::unique_ptr<LineSource> lines);

}  // namespace workings
