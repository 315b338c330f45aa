#pragma once

#include <string_view>

namespace workings::fuzz {

// Gives the bytes to the parser of that name, and uses what it accepts. An Error is a right answer
// to bad bytes, and gives false; anything else that goes wrong is a finding.
bool run_target(std::string_view name, std::string_view bytes);

}  // namespace workings::fuzz
