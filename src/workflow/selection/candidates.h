#pragma once

#include "families/options.h"

namespace workings {

// What `compare` tries on this data, in order: the first candidate of each kind, from the quickest
// kind, then the second of each, and so on. Each names its "model". If `kinds` is empty, it takes
// all that suit the task, except those that would be too slow at this size.
std::vector<OptionValues> candidates_for(const TrainingSet& whole, const OptionValues& common,
                                         bool has_images, std::vector<const Kind*> kinds,
                                         Notes& notes);

}  // namespace workings
