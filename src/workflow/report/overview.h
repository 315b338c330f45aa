#pragma once

#include "pipeline/study/study.h"
#include "sheet/report.h"

namespace workings {

// For a reader who knows the data and not the method: what is predicted, how well, against what
// baseline, from which columns, and what to beware of.
Facts overview_of(const Study& study, const std::vector<Text>& important_columns,
                  const Notes& notes);

}  // namespace workings
