#pragma once

#include "explain/explain.h"
#include "explain/preparation.h"

namespace workings {

// Draws a recorded run, and checks it. The title and summary are left to the caller.
Worksheet network_sheet(const Source& source, const NetworkRun& run, const SheetStyle& style);

Worksheet pretraining_sheet(const Source& source, const NetworkRun& run);

}  // namespace workings
