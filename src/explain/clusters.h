#pragma once

#include "explain/preparation.h"
#include "features/training_set.h"
#include "models/cluster/kmeans.h"

namespace workings {

// Each row's squared distance to each centroid, and its nearest centroid.
Worksheet nearest_centroid_sheet(const Source& source, const Features& features, const Rows& rows,
                                 const Centroids& centroids);

// The fit's recorded iterations of Lloyd's algorithm, numbered from `first`.
Worksheet iterations_sheet(const Source& source, const TrainingSet& set, const KmeansFit& fit,
                           size_t first);

}  // namespace workings
