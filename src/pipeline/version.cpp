#include "pipeline/version.h"

#include "kernels/target.h"

namespace workings {

std::string version() { return WORKINGS_VERSION; }

std::string engine_name() {
  return "workings " + version() + ", compiler " __VERSION__ ", " + kernels::simd_target();
}

}  // namespace workings
