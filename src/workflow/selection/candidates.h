#pragma once

#include "families/options.h"

namespace workings {

// The portfolio: what `compare` tries on this data, in order. Each candidate names its "model". If
// `kinds` is empty, it takes all that suit the task, except those that would be too slow at this
// size, in the order of their Cost. Otherwise the kinds take turns, in the order given.
std::vector<OptionValues> candidates_for(const TrainingSet& whole, const OptionValues& common,
                                         bool has_images, std::vector<const Kind*> kinds,
                                         Notes& notes);

}  // namespace workings
