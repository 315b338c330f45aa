#pragma once

#include "sheet/worksheet.h"

// A lesson is a data file: a model, its inputs and short prose. The engine computes the rest.
namespace workings {

inline constexpr size_t lesson_format_version = 1;

struct LessonEntry {
  std::string name;
  Text title;
};

// In teaching order.
std::vector<LessonEntry> built_in_lessons();

// A built-in lesson by its name, or a file by its path.
Worksheet load_lesson(const std::string& name_or_path);

}  // namespace workings
