#pragma once

#include "data/declaration.h"
#include "data/layout.h"

namespace workings {

// Orange's header has a row of names, one of types and one of roles. This takes the last two out of
// the sample, and gives what they say. Empty if the sample has no such header.
std::vector<Declaration> take_orange_header(Sample& sample, char delimiter);

}  // namespace workings
