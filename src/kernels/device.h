#pragma once

#include "base/names.h"

namespace workings {

enum class Device { cpu, cuda };
constexpr auto names_of(Device) { return name_list("cpu", "cuda"); }

}  // namespace workings
