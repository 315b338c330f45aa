#pragma once

#include "files/layout.h"
#include "table/declaration.h"

namespace workings {

// Orange's header has three rows: names, types and roles. This removes the last two from the
// sample, and returns what they declare. Empty if the sample has no such header.
std::vector<Declaration> take_orange_header(Sample& sample, char delimiter);

}  // namespace workings
