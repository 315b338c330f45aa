#pragma once

#include <string>

#include "kernels/device.h"

namespace workings {

std::string version();

// What decides the last bits of a result: the version, the compiler, the instruction set, the
// device and the number of ranks.
std::string engine_name(Device device = Device::cpu, size_t ranks = 1);

}  // namespace workings
