#include "kernels/target.h"

#include <hwy/targets.h>

namespace workings::kernels {

std::string simd_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

bool has_512_bit_vectors() { return simd_target().starts_with("AVX3"); }

}  // namespace workings::kernels
