#pragma once

#include "explain/explain.h"
#include "explain/preparation.h"

namespace workings {

struct SvmSubject {
  const Source& source;
  const Features& features;
  const Rows& rows;
  const Svm& model;
};

// Support vectors on the left, the rows on top, kernel values at the crossing, and the signed
// weights below. It goes on from `earlier`.
Worksheet svm_sheet(const SvmSubject& subject, const Predictions& answers, const SheetStyle& style,
                    Worksheet earlier);

// One step of the solver on a pair and, for a tiny table, the solution that the steps lead to.
Worksheet solver_sheet(const Source& source, const TrainingSet& set, const SolverReplay& replay);

}  // namespace workings
