#include "pipeline/version.h"

#include "kernels/target.h"

namespace workings {

std::string version() { return WORKINGS_VERSION; }

std::string engine_name(Device device, size_t ranks) {
  return "workings " + version() + ", compiler " __VERSION__ ", " + kernels::simd_target() +
         (device == Device::cpu ? "" : ", " + name_of(device)) +
         (ranks == 1 ? "" : ", " + std::to_string(ranks) + " ranks");
}

}  // namespace workings
