#include "kernels/target.h"

#include <hwy/targets.h>

#include <atomic>

// Highway's dispatch needs these few functions from its shared library. That library also
// calibrates a benchmark's timer when it is loaded, which adds 5 ms to every start. With them
// defined here, the linker leaves it out.
#ifndef HWY_COMPILE_ONLY_STATIC
namespace hwy {
namespace {

std::atomic<int64_t> targets_for_test = 0;

int64_t detect_targets() {
  int64_t targets = HWY_STATIC_TARGET;
#if HWY_ARCH_X86
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("aes") ||
      !__builtin_cpu_supports("pclmul"))
    return targets;
  targets |= HWY_SSE4;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return targets;
  targets |= HWY_AVX2;
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    targets |= HWY_AVX3;
#endif
  return targets;
}

}  // namespace

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

int64_t SupportedTargets() {
  const int64_t chosen = targets_for_test;
  return chosen != 0 ? chosen : detect_targets();
}

void SetSupportedTargetsForTest(int64_t targets) {
  targets_for_test = targets;
  GetChosenTarget().DeInit();
}

}  // namespace hwy
#endif

namespace workings::kernels {

#ifdef HWY_COMPILE_ONLY_STATIC
std::string simd_target() { return hwy::TargetName(HWY_STATIC_TARGET); }
#else
std::string simd_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }
#endif

bool has_512_bit_vectors() { return simd_target().starts_with("AVX3"); }

}  // namespace workings::kernels
