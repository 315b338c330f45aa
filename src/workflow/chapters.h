#pragma once

#include "pipeline/study/diagnosis.h"
#include "sheet/report.h"

namespace workings {

// Adds what a study shows to the report, with a warning for each diagnosis. `score` is the study's
// own, or that of all the folds.
std::vector<Diagnosis> add_chapters(const Study& study, const Metrics& score, Report& report);

}  // namespace workings
