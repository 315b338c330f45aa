#pragma once

#include "pipeline/study/progress.h"

namespace workings {

// Something that went wrong in training.
struct Diagnosis {
  std::string name;  // for programs
  Text sentence;     // with the option that helps
};

std::vector<Diagnosis> diagnose(const Study& study, const LearningCurve& curve,
                                const std::vector<Health>& health);

}  // namespace workings
