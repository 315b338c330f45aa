#pragma once

#include <string>

namespace workings::kernels {

// The instruction set that the kernels use on this processor, such as "AVX2".
std::string simd_target();

}  // namespace workings::kernels
