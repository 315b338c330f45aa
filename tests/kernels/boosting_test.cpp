#include <gmock/gmock.h>

#include <algorithm>

#include "kernels/gradient_pairs.h"
#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;
using kernels::GradientSum;
using kernels::group_width;

using BoostingKernels = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, BoostingKernels, BoostingKernels::targets(), BoostingKernels::name);

constexpr int64_t rows_mask = (1 << 20) - 1;

GradientSum random_pair(Random& random) {
  return {static_cast<int64_t>(random.uniform(-1e13, 1e13)),
          (static_cast<int64_t>(random.uniform(0, 1e13)) & ~rows_mask) + 1};
}

Rows some_rows(size_t count, Random& random) {
  Rows rows = all_rows(count);
  std::erase_if(rows, [&](Row) { return random.below(3) == 0; });
  return rows;
}

TEST_P(BoostingKernels, HistogramsMatchAPlainLoop) {
  Random random = test_random(1);
  // The rows fill several blocks, and the features a part of a group, or several groups.
  for (const auto& [count, features] :
       {std::pair<size_t, size_t>{0, 8}, {7, 3}, {7000, 21}, {90, 64}}) {
    const size_t groups = divide_up(features, group_width);
    const size_t stride = (groups + 1) * group_width;
    std::vector<uint8_t> cells(count * stride);
    for (uint8_t& cell : cells) cell = random.below(256);
    std::vector<GradientSum> pairs(count);
    for (GradientSum& pair : pairs) pair = random_pair(random);
    std::vector<size_t> starts;
    for (size_t g = 0; g <= groups; ++g) starts.push_back(g * 256 * group_width);
    const Rows rows = some_rows(count, random);
    std::vector<GradientSum> histogram(starts.back());
    kernels::SumOfSquares squares = kernels::add_to_histogram(
        {cells.data(), stride, features, starts.data()}, rows, pairs.data(), histogram.data());
    for (const Row row : rows) squares -= kernels::SumOfSquares{pairs[row].g} * pairs[row].g;
    EXPECT_TRUE(squares == 0);
    for (size_t f = 0; f < features; ++f) {
      std::vector<GradientSum> expected(256);
      for (const Row row : rows)
        expected[cells[row * stride + f]] = expected[cells[row * stride + f]] + pairs[row];
      for (size_t b = 0; b < 256; ++b)
        ASSERT_EQ(histogram[starts[f / group_width] + b * group_width + f % group_width],
                  expected[b]);
    }
  }
}

// Tries every threshold, with the missing values on each side.
double plain_best_score(const std::vector<std::pair<size_t, GradientSum>>& rows, size_t bins,
                        const kernels::SplitLimits& limits) {
  double best = 0;
  for (size_t choice = 2; choice < 2 * bins; ++choice) {
    std::array<std::array<double, 3>, 2> sides{};
    for (const auto& [bin, pair] : rows) {
      auto& [g, h, count] = sides[bin == 0 ? choice % 2 : static_cast<size_t>(bin > choice / 2)];
      g += static_cast<double>(pair.g);
      h += static_cast<double>(pair.h_and_rows - 1);
      ++count;
    }
    double score = 0;
    for (const auto& [g, h, count] : sides) {
      const bool is_allowed =
          count >= static_cast<double>(limits.min_leaf) && h + limits.l2 >= limits.min_hessian;
      score = is_allowed ? score + g * g / (h + limits.l2) : -HUGE_VAL;
    }
    best = std::max(best, score);
  }
  return best;
}

TEST_P(BoostingKernels, TheBestThresholdIsThatOfAnExhaustiveSearch) {
  Random random = test_random(2);
  for (size_t trial = 0; trial < 40; ++trial) {
    const size_t bins = 2 + random.below(30);
    const kernels::SplitLimits limits{rows_mask, static_cast<int64_t>(1 + trial),
                                      random.uniform(1, 1e14), random.uniform(0, 1e13)};
    std::vector<GradientSum> group(bins * group_width);
    std::array<std::vector<std::pair<size_t, GradientSum>>, group_width> rows;
    GradientSum total{};
    for (size_t r = 0; r < 70; ++r) {
      const GradientSum pair = random_pair(random);
      total = total + pair;
      for (size_t f = 0; f < group_width; ++f) {
        const size_t bin = f == trial % 9 ? random.below(bins) : 1 + random.below(bins - 1);
        group[bin * group_width + f] = group[bin * group_width + f] + pair;
        rows[f].emplace_back(bin, pair);
      }
    }
    std::array<double, group_width> scores{};
    kernels::score_thresholds(group, total, limits, scores);
    for (size_t f = 0; f < group_width; ++f)
      ASSERT_NEAR(scores[f], plain_best_score(rows[f], bins, limits), 1e-9 * scores[f]);
  }
}

TEST_P(BoostingKernels, APartitionIsStable) {
  Random random = test_random(3);
  for (const size_t count : {0, 1, 23, 24, 400, 1000}) {
    std::vector<uint8_t> cells(3 * count);
    for (uint8_t& cell : cells) cell = random.below(256);
    kernels::BinTest test{cells.data(), 3};
    for (uint8_t& direction : test.goes_left) direction = random.below(2);
    Rows rows = some_rows(count, random);
    Rows expected = rows;
    const auto right = std::ranges::stable_partition(
        expected, [&](size_t row) { return test.goes_left[cells[3 * row]] == 1; });
    Rows spare(rows.size() + line_floats);
    EXPECT_EQ(kernels::partition_rows(rows, test, spare.data()), rows.size() - right.size());
    EXPECT_EQ(rows, expected);
  }
}

TEST_P(BoostingKernels, CrossEntropyPairsFollowTheSoftmax) {
  Random random = test_random(4);
  constexpr size_t count = 48;
  for (const size_t outputs : {1, 3}) {
    std::vector logits(outputs, std::vector<double>(count));
    std::vector<const double*> lists;
    for (std::vector<double>& own : logits) {
      for (double& logit : own) logit = std::pow(random.uniform(-8, 8), 3);
      lists.push_back(own.data());
    }
    std::vector<double> normalizers(count), labels(count), weights(count);
    for (double& label : labels) label = static_cast<double>(random.below(2));
    for (double& weight : weights) weight = random.uniform(0, 2);
    kernels::log_sum_exp(lists, {0, count}, normalizers.data());
    kernels::GradientBlock block{};
    kernels::cross_entropy_pairs(
        {lists.back(), normalizers.data(), labels.data(), weights.data(), count}, 1, block);
    for (size_t r = 0; r < count; ++r) {
      double sum = outputs == 1 ? 1 : 0;
      for (const double* own : lists) sum += std::exp(own[r]);
      const double p = std::exp(lists.back()[r]) / sum;
      ASSERT_NEAR(block.gradients[r], weights[r] * (p - labels[r]), 1e-12);
      ASSERT_NEAR(block.hessians[r], weights[r] * p * (1 - p), 1e-12);
    }
  }
}

TEST_P(BoostingKernels, QuantizedPairsAddUpAndCountTheirRows) {
  const kernels::GradientBlock block{{0.5, -1.25, 2}, {1, 0.25, 0}};
  std::vector<GradientSum> pairs(line_floats);
  const kernels::BlockTotals totals = kernels::quantize(block, 3, {8, 64, 3}, pairs.data());
  EXPECT_THAT(std::span(pairs).first(3),
              testing::ElementsAre(GradientSum{4, 65}, GradientSum{-10, 17}, GradientSum{16, 1}));
  EXPECT_EQ(totals.sum, (GradientSum{10, 83}));
  EXPECT_EQ(totals.absolute_gradient, 3.75);
  EXPECT_EQ(totals.hessian, 1.25);
}

}  // namespace
}  // namespace workings
