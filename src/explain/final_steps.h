#pragma once

#include "explain/family.h"

namespace workings {

// Goes on from a family's sheet, which ends with the model's own prediction, to the pipeline's
// `final` one: through a regression's trend, link and floor, or a classifier's calibration and
// decision. It adds nothing if those steps change nothing.
void add_final_steps(Worksheet& sheet, const RowSubject& subject, const Decision& decision,
                     const Predictions& final);

}  // namespace workings
