#pragma once

#include "explain/contributions/reasons.h"

namespace workings {

// The answer in a sentence, a waterfall of the contributions, and any words that counted.
Worksheet waterfall_sheet(const Reasons& reasons);

}  // namespace workings
