#pragma once

#include "sheet/worksheet.h"

namespace workings {

// The common wrong rules that bear on this sheet's questions.
std::vector<Misconception> misconceptions_of(const Worksheet& sheet);

}  // namespace workings
