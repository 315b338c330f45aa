#pragma once

#include "features/inputs.h"

// Finds how the target depends on time, from the training rows.
namespace workings {

struct LevelOverTime {
  std::optional<Trend> trend;
  bool is_constant =
      false;  // the cycles and the other inputs leave nothing for the time to explain
};

// The cycles that the dates of this input cover, and that the target follows. Any other would be
// noise to the model, or would let it mistake a passing change for a season.
Seasons find_seasons(const Schema& schema, const Table& table, size_t input,
                     const FittingRows& fitting);

// Finds the regression target's trend in this input. If it is steady, its slope carries it into the
// future. Under a split in time, a level that only wanders gives a trend too, with a slope of 0, so
// that forecasts start from the latest level.
LevelOverTime study_level(const Schema& schema, const Table& table, size_t input,
                          const FittingRows& fitting, Link link);

}  // namespace workings
