#pragma once

#include "course/feedback.h"

namespace workings {

// A workbook, or the .json file of answers that an exercise's page saves.
MarkedWork mark_file(const std::string& path);

}  // namespace workings
