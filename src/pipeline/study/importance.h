#pragma once

#include "pipeline/study/study.h"

namespace workings {

struct Importance {
  Range inputs;  // one, unless there are very many
  // How much worse the study's metric is when those are shuffled among the scored rows.
  double drop;
};

// The largest first. Empty if the rows are too wide to shuffle.
std::vector<Importance> permutation_importance(const Study& study);

}  // namespace workings
