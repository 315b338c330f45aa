#pragma once

#include "data/source.h"
#include "data/table.h"

namespace workings {

bool looks_like_libsvm(std::string_view head);

// Lines of "label index:value index:value …", with rising indices. A # starts a comment.
// A line with no label has a missing one.
Table read_libsvm(LineSource& lines);

}  // namespace workings
