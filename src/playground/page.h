#pragma once

#include <string>

#include "base/text.h"

namespace workings {

// What Emscripten makes of this folder.
struct WebAssemblyModule {
  std::string script;
  std::string binary;
};

// The playground, as one self-contained page. It holds every language, and opens in `language`.
// `index` is the course's page, if there is one beside it.
std::string playground_html(const WebAssemblyModule& module, Language language,
                            const std::string& index = "");

}  // namespace workings
