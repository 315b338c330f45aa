#pragma once

#include <string>

namespace workings {

std::string version();

// What decides the last bits of a result: the version, the compiler and the instruction set.
std::string engine_name();

}  // namespace workings
