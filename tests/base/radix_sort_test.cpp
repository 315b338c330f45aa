#include "base/radix_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "support/reference.h"

namespace workings {
namespace {

TEST(RadixSort, AgreesWithTheStandardSort) {
  Random random = test::test_random(1);
  const std::vector<std::function<double()>> kinds{
      [&] { return random.normal(); }, [&] { return std::round(random.normal()); },
      [&] { return std::ldexp(random.normal(), static_cast<int>(random.below(2100)) - 1080); },
      // These differ only in the digits that the passes leave out.
      [&] { return (random.below(2) == 0 ? 1.7e9 : -1.7e9) + random.uniform(0, 3000); }};
  for (const auto& draw : kinds) {
    for (const size_t count : {0, 511, 512, 5000}) {
      std::vector<double> values(count);
      std::ranges::generate(values, draw);
      std::vector<double> expected = values;
      std::ranges::sort(expected);
      radix_sort(values);
      EXPECT_EQ(values, expected);
    }
  }
}

}  // namespace
}  // namespace workings
