#include "features/scaling.h"

#include <gtest/gtest.h>

#include <cmath>

namespace workings {
namespace {

Moments moments_of(const std::vector<double>& values) {
  Moments moments;
  for (const double value : values) moments.add(value);
  return moments;
}

TEST(Scaling, MatchesHandWorkedValues) {
  const Moments moments = moments_of({2, 4, 4, 4, 5, 5, 7, 9});
  EXPECT_DOUBLE_EQ(moments.scaling(Scale::zscore).apply(9), 2);
  EXPECT_DOUBLE_EQ(moments.scaling(Scale::zscore).undo(-1), 3);
  EXPECT_EQ(moments.scaling(Scale::minmax), (Scaling{2, 7}));
  EXPECT_EQ(moments.scaling(Scale::none), (Scaling{0, 1}));
  EXPECT_EQ(moments_of({-4, 2}).uncentred_scaling(Scale::minmax), (Scaling{0, 4}));
  EXPECT_EQ(moments_of({-4, 2}).uncentred_scaling(Scale::zscore), (Scaling{0, 3}));
}

TEST(Scaling, ConstantIsARelativeTest) {
  for (const Scale scale : {Scale::zscore, Scale::minmax}) {
    EXPECT_EQ(moments_of(std::vector(1000, 14.62)).scaling(scale).apply(14.62), 0);
    EXPECT_EQ(moments_of({14.62, std::nextafter(14.62, 15)}).scaling(scale).spread, 1);
  }
  const Scaling tiny = moments_of({1e-15, 3e-15}).scaling(Scale::zscore);
  EXPECT_NEAR(tiny.apply(1e-15), -1, 1e-12);
  EXPECT_NEAR(tiny.apply(3e-15), 1, 1e-12);
}

TEST(Scaling, LongSumsAndLargeOffsetsLoseNothing) {
  Moments ones;
  for (int i = 0; i < 1 << 25; ++i) ones.add(1);
  EXPECT_EQ(ones.mean(), 1);
  EXPECT_EQ(ones.count(), 1 << 25);
  EXPECT_DOUBLE_EQ(moments_of({1e12 - 1, 1e12 + 1}).deviation(), 1);
}

TEST(Scaling, MedianOfOddAndEvenCounts) {
  std::vector<double> odd{9, 1, 2};
  std::vector<double> even{9, 1, 4, 2};
  EXPECT_EQ(median(odd), 2);
  EXPECT_EQ(median(even), 3);
}

}  // namespace
}  // namespace workings
