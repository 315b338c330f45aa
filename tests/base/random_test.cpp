#include "base/random.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/split.h"

namespace workings {
namespace {

TEST(Random, MixesAsSplitMix64Does) {
  // The reference generator's first output from the state 0.
  EXPECT_EQ(mix_bits(0x9E3779B97F4A7C15), 0xE220A8397B1DCDAF);
}

TEST(Random, SeedStreamAndIndexEachChangeTheDraws) {
  const std::set<uint64_t> draws{
      Random(0, Stream::weights).bits(), Random(1, Stream::weights).bits(),
      Random(0, Stream::batches).bits(), Random(0, Stream::weights, 1).bits()};
  EXPECT_EQ(draws.size(), 4);
}

TEST(Random, NormalDrawsHaveMeanZeroAndVarianceOne) {
  constexpr int draws = 40'000;
  Random random(0, Stream::weights);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < draws; ++i) {
    const double x = random.normal();
    sum += x;
    squares += x * x;
  }
  EXPECT_NEAR(sum / draws, 0, 0.02);  // four standard errors
  EXPECT_NEAR(squares / draws, 1, 0.03);
}

TEST(Random, EveryOrderIsEquallyLikely) {
  Random random(0, Stream::batches);
  std::map<Rows, int> counts;
  for (int i = 0; i < 24'000; ++i) {
    Rows rows = all_rows(3);
    random.shuffle(std::span(rows));
    ++counts[rows];
  }
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 4000, 230);
}

TEST(Split, TakesEachClassItsShareAndLosesNoRow) {
  std::vector<double> targets(100, 0);
  std::fill_n(targets.begin(), 20, 1);
  const auto split_with = [&](uint64_t seed) {
    return split_rows(all_rows(100), {targets, Task::classification, {}}, 0.25,
                      {seed, Stream::holdout});
  };
  const Split split = split_with(0);
  EXPECT_EQ(split.held_out.size(), 25);
  EXPECT_EQ(std::ranges::count_if(split.held_out, [](Row row) { return row < 20; }), 5);
  Rows merged;
  std::ranges::merge(split.train, split.held_out, std::back_inserter(merged));
  EXPECT_EQ(merged, all_rows(100));
  EXPECT_EQ(split_with(0).train, split.train);
  EXPECT_NE(split_with(1).train, split.train);
}

TEST(Split, CopiesStayOnOneSide) {
  Rows copies(90);
  for (Row row = 0; row < 90; ++row) copies[row] = row % 30;
  const std::vector<double> targets(90);
  const RowLabels labels{targets, Task::regression, copies};
  std::vector<Split> splits = k_fold_splits(all_rows(90), labels, 5, {0, Stream::folds});
  splits.push_back(split_rows(all_rows(90), labels, 0.2, {0, Stream::holdout}));
  for (const Split& split : splits) {
    EXPECT_EQ(split.held_out.size(), 18);
    for (const Row row : split.held_out)
      EXPECT_TRUE(std::ranges::binary_search(split.held_out, (row + 30) % 90)) << row;
  }
}

TEST(Split, EveryClassKeepsARow) {
  const Split split =
      split_rows(all_rows(4), {{0, 0, 0, 1}, Task::classification, {}}, 0.9, {0, Stream::holdout});
  EXPECT_THAT(split.train, testing::ElementsAre(testing::Lt(3), 3));
}

}  // namespace
}  // namespace workings
