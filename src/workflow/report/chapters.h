#pragma once

#include "pipeline/study/diagnosis.h"
#include "sheet/report.h"

namespace workings {

// Adds what a study shows to the report: its summary, its chapters, a warning for each diagnosis,
// and those of the notes that may be shared. `validated` is the study itself, or another run of the
// same training whose held-out rows give the learning curve.
std::vector<Diagnosis> add_chapters(const Study& study, const Study& validated, const Notes& notes,
                                    Report& report);

}  // namespace workings
