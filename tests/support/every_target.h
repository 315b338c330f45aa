#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace workings::test {

// Runs a test once for each instruction set that this processor has.
class OnEveryTarget : public testing::TestWithParam<int64_t> {
 public:
  static auto targets() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }
  static std::string name(const testing::TestParamInfo<int64_t>& target) {
    return hwy::TargetName(target.param);
  }

 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace workings::test
