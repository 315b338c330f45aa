#pragma once

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "sheet/worksheet.h"

// A lesson is a data file: a model, its inputs and short prose. The engine computes the rest. An
// exercise is a lesson whose numbers are drawn at random.
namespace workings {

inline constexpr size_t lesson_format_version = 2;

enum class Catalogue { lessons, exercises };

struct LessonFile {
  std::string name;  // or path
  Json document;

  JsonReader reader() const { return {document, name}; }
  Text title() const;
};

// In teaching order.
std::vector<LessonFile> built_in(Catalogue catalogue);

// A built-in one by its name, or a file by its path.
LessonFile open_lesson(Catalogue catalogue, const std::string& name_or_path);

// Throws if the document is from a later release.
void require_known_version(const JsonReader& document);

// Every term that a lesson can name in its `terms`, in the order of the course.
std::vector<GlossaryTerm> glossary();

Worksheet work_out(const JsonReader& lesson);

inline Worksheet load_lesson(const std::string& name_or_path) {
  return work_out(open_lesson(Catalogue::lessons, name_or_path).reader());
}

}  // namespace workings
