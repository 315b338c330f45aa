#pragma once

#include "explain/report/chapters.h"

namespace workings {

struct Mistakes {
  Rows rows;
  Figures figures;
  bool has_worksheets = false;
};

// The scored rows that the model gets most wrong. If it has `hidden_inputs`, or if its arithmetic
// cannot be drawn, their worksheets show only the contributions.
Mistakes worst_mistakes(const Study& study, const std::vector<size_t>& hidden_inputs,
                        bool can_draw_arithmetic);

}  // namespace workings
