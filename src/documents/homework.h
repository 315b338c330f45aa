#pragma once

#include "course/exercise.h"
#include "course/marking.h"
#include "documents/workbook/handed_in.h"

namespace workings {

struct MarkedWorkbook {
  SolvedAssignment assigned;
  Marks marks;
  std::map<CellId, Answer> answers;  // for every question, even if empty
};

MarkedWorkbook mark_workbook(const std::string& path);

}  // namespace workings
