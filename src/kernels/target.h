#pragma once

#include <string>

namespace workings::kernels {

// The instruction set that the kernels use on this processor, such as "AVX2".
std::string simd_target();
bool has_512_bit_vectors();

}  // namespace workings::kernels
