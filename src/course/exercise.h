#pragma once

#include "course/lesson.h"

namespace workings {

// One student's numbers.
struct Problem {
  Json lesson;  // with nothing left to draw
  Worksheet solved;
};

// Replaces each $name by a draw from its list, and draws again until the sheet has no flaw.
Problem draw_problem(const LessonFile& exercise, uint64_t seed);

// What a workbook says of itself.
struct Assignment {
  std::string exercise;
  std::string student;
  uint64_t seed = 0;
};

// For a workbook to carry. It holds the givens, so that any later release can work them out again.
std::string enclosure_for(const Assignment& assignment, const Json& lesson);

struct Enclosed {
  Assignment assignment;
  Worksheet solved;
};
Enclosed read_enclosure(const std::string& enclosure, const std::string& file);

}  // namespace workings
