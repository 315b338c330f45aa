#pragma once

#include "pipeline/study/progress.h"

namespace workings {

// Something that went wrong in training.
struct Diagnosis {
  std::string name;  // for programs
  Text sentence;     // with the option that helps
};

// By the study's metric, on its scored rows.
bool beats_baseline(const Study& study);

// The checks that apply to every family. `score` is the study's own, or that of all the folds.
std::vector<Diagnosis> diagnose(const Study& study, const LearningCurve& curve,
                                const Metrics& score);

}  // namespace workings
