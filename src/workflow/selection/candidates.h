#pragma once

#include "pipeline/training_set.h"

namespace workings {

// What `compare` tries on this data, in its order: each kind's defaults, the quickest first, and
// then their variations. Each names its "model". With no `kinds`, all that suit the task are
// taken, but for those that would be too slow; the clock plays no part in that.
std::vector<OptionValues> candidates_for(const TrainingSet& whole, const Table& table,
                                         const TrainOptions& options, std::vector<ModelKind> kinds,
                                         Notes& notes);

}  // namespace workings
