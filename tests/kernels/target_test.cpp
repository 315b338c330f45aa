#include "kernels/target.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>
#include <set>

namespace workings {
namespace {

TEST(SimdTarget, IsTheWidestThatLinuxReportsForTheProcessor) {
#ifdef __aarch64__
  EXPECT_EQ(kernels::simd_target(), "NEON");  // every such processor has it
#else
  std::ifstream file("/proc/cpuinfo");
  const std::set<std::string> flags{std::istream_iterator<std::string>(file), {}};
  if (!flags.contains("avx2")) GTEST_SKIP() << "not a recent x86 processor";
  EXPECT_EQ(kernels::simd_target(), flags.contains("avx512bw") ? "AVX3" : "AVX2");
#endif
}

}  // namespace
}  // namespace workings
