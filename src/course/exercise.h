#pragma once

#include "course/lesson.h"

namespace workings {

// One student's numbers.
struct Problem {
  Json lesson;  // with every $name replaced by its number
  Worksheet solved;
};

// Replaces each $name by a draw from its list, and draws again until the sheet has no flaw.
Problem draw_problem(const LessonFile& exercise, uint64_t seed);

// Whose exercise a workbook holds.
struct Assignment {
  std::string exercise;
  std::string student;
  uint64_t seed = 0;
};

// The JSON that a workbook or a page stores for marking. It holds the given numbers, so that any
// later release can compute the answers again.
std::string exercise_metadata(const Assignment& assignment, const Json& lesson);

struct SolvedAssignment {
  Assignment assignment;
  Worksheet solved;
};
SolvedAssignment read_exercise_metadata(const JsonReader& metadata);

}  // namespace workings
