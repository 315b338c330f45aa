#pragma once

#include "explain/family.h"
#include "explain/preparation.h"

namespace workings {

struct SvmSubject {
  const Source& source;
  const Features& features;
  const Rows& rows;
  const Svm& model;
};

// A prediction: the support vectors on the left, the samples on top, the kernel values where they
// cross, and the coefficients below. It continues the worksheet `earlier`.
Worksheet svm_sheet(const SvmSubject& subject, const Predictions& answers, const SheetStyle& style,
                    Worksheet earlier);

struct SolverReplay {
  SvmFit fit;
  size_t pair = 0;
  SmoStep step;
};

// One SMO iteration and, for a tiny table, the final solution.
Worksheet solver_sheet(const Source& source, const TrainingSet& set, const SolverReplay& replay);

}  // namespace workings
