#pragma once

#include "sheet/worksheet.h"

namespace workings {

// Throws unless every recorded cell matches its formula, and every other computed cell leads to a
// recorded one. A sheet that fails must not be shown.
void check_values(const Worksheet& sheet);

// Throws unless the steps fill in each computed grid once, after its operands.
void check_steps(const Worksheet& sheet);

// Runs both checks, and returns the sheet.
Worksheet checked(Worksheet sheet);

}  // namespace workings
