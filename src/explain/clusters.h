#pragma once

#include "explain/preparation.h"
#include "pipeline/replay.h"

namespace workings {

// The distance from each row to each centre, and the nearest.
Worksheet nearest_centre_sheet(const Source& source, const Features& features, const Rows& rows,
                               const Centres& centres);

// The fit's watched iterations, of which the first has this number.
Worksheet iterations_sheet(const Source& source, const TrainingSet& set, const KmeansFit& fit,
                           size_t first);

}  // namespace workings
