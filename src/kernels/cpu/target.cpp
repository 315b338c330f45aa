#include "kernels/target.h"

#include <hwy/targets.h>

namespace workings::kernels {

std::string simd_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

}  // namespace workings::kernels
