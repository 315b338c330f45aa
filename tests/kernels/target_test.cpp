#include "kernels/target.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>
#include <set>

namespace workings {
namespace {

TEST(SimdTarget, IsTheWidestThatLinuxReportsForTheProcessor) {
  std::ifstream file("/proc/cpuinfo");
  const std::set<std::string> flags{std::istream_iterator<std::string>(file), {}};
  if (!flags.contains("avx2")) GTEST_SKIP() << "not a recent x86 processor";
  EXPECT_EQ(kernels::simd_target(), flags.contains("avx512bw") ? "AVX3" : "AVX2");
}

}  // namespace
}  // namespace workings
