#pragma once

#include "pipeline/study/progress.h"

namespace workings {

// Something that went wrong in training.
struct Diagnosis {
  std::string name;  // for programs
  Text sentence;     // with the option that helps
};

// `score` is the study's own or, for a twin, that of all the folds.
std::vector<Diagnosis> diagnose(const Study& study, const LearningCurve& curve,
                                const std::vector<Health>& health, const Metrics& score);

}  // namespace workings
