#pragma once

#include "base/text.h"

namespace workings::cli {

// The WebAssembly module is built apart from the program, so an installation may lack it.
bool has_playground();
Text no_playground();

// `index` is the course's page, if there is one beside it.
void write_playground(const std::string& path, Language language, const std::string& index = "");

}  // namespace workings::cli
