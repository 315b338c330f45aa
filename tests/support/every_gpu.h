#pragma once

#include <gtest/gtest.h>

namespace workings::test {

// Runs a test on a simulated GPU, and on a real one. That is skipped if there is none, unless
// WORKINGS_NEEDS_GPU is set.
class OnEveryGpu : public testing::TestWithParam<std::string> {
 public:
  static auto gpus() { return testing::Values("simulated", "cuda"); }
  static std::string name(const testing::TestParamInfo<std::string>& gpu) { return gpu.param; }

 protected:
  void SetUp() override;
  void TearDown() override;
};

}  // namespace workings::test
