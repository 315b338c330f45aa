#include "kernels/histogram.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/histogram.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// Rows are copied side by side in blocks, which stay in the L2 cache while each group is added.
constexpr size_t block_rows = 2000;
// A load may stall until the addresses of all earlier stores are known, so a row's bins are loaded
// this many rows before they are used.
constexpr size_t rows_ahead = 3;

struct RowBlock {
  std::array<GradientSum, block_rows> gradients;
  std::array<std::array<uint64_t, block_rows + rows_ahead>, max_groups_at_once> bins;
};

// The rows after a block, which are fetched from memory while the block is being added.
struct Upcoming {
  const Row* next;
  const Row* end;
  const BinnedGroups& binned;
  const GradientSum* gradients;

  HWY_INLINE void prefetch_one() {
    if (next == end) return;
    constexpr int into_l2 = 2;
    const uint8_t* cells = binned.cells + *next * binned.stride;
    __builtin_prefetch(cells, 0, into_l2);
    __builtin_prefetch(cells + binned.features - 1, 0, into_l2);
    __builtin_prefetch(gradients + *next++, 0, into_l2);
  }
};

// Adds one row, whose bins are the bytes of `bins`. An entry's address takes two instructions, a
// rotation and a mask, since this is where boosting spends most of its time.
template <size_t Features>
HWY_INLINE void add_row(uint64_t bins, const GradientSum& gradient, GradientSum* group) {
  constexpr int bin_shift = std::countr_zero(group_width * sizeof(GradientSum));
  const hn::CappedTag<int64_t, 2> pair;
  for (size_t k = 0; k < 2; k += hn::Lanes(pair)) {
    const auto own = hn::Load(pair, &gradient.g + k);
    for (size_t f = 0; f < Features; ++f) {
      const size_t offset = std::rotr(bins, 8 * static_cast<int>(f) - bin_shift) & 255 << bin_shift;
      int64_t* sums =
          reinterpret_cast<int64_t*>(reinterpret_cast<char*>(group) + offset) + 2 * f + k;
      hn::Store(hn::Load(pair, sums) + own, pair, sums);
    }
  }
}

template <size_t Features>
HWY_NOINLINE const Row* add_group(const uint64_t* bins, std::span<const GradientSum> gradients,
                                  GradientSum* group, size_t rows_per_prefetch, Upcoming upcoming) {
  std::array<uint64_t, rows_ahead> queue{bins[0], bins[1], bins[2]};
  for (size_t r = 0; r < gradients.size(); upcoming.prefetch_one()) {
    for (const size_t end = std::min(gradients.size(), r + rows_per_prefetch); r < end; ++r) {
      const uint64_t own = queue[0];
      queue = {queue[1], queue[2], bins[r + rows_ahead]};
      add_row<Features>(own, gradients[r], group);
    }
  }
  return upcoming.next;
}

// One bin of as many features as a vector has lanes.
struct Sums {
  I g;
  I h_and_rows;

  HWY_INLINE void add(const GradientSum* bin) {
    I own_g;
    I own_h;
    hn::LoadInterleaved2(int64s, &bin->g, own_g, own_h);
    g += own_g;
    h_and_rows += own_h;
  }
};

// The same arithmetic as the search of a single feature, so that both find the same score.
HWY_INLINE D best_score(const GradientSum* bins, size_t count, Sums left, GradientSum total,
                        const SplitLimits limits, D best) {
  const I rows_mask = hn::Set(int64s, limits.rows_mask);
  const I too_few = hn::Set(int64s, limits.min_leaf - 1);
  for (size_t b = 1; b < count; ++b) {
    left.add(bins + b * group_width);
    const I right = hn::Set(int64s, total.h_and_rows) - left.h_and_rows;
    const auto right_has_rows = hn::And(right, rows_mask) > too_few;
    // Features with few values, and small leaves, have no rows in most of the bins.
    if (hn::AllFalse(int64s, right_has_rows)) break;
    const D g_left = hn::ConvertTo(doubles, left.g);
    const D g_right = hn::ConvertTo(doubles, hn::Set(int64s, total.g) - left.g);
    const D h_left =
        hn::ConvertTo(doubles, hn::AndNot(rows_mask, left.h_and_rows)) + every(limits.l2);
    const D h_right = hn::ConvertTo(doubles, hn::AndNot(rows_mask, right)) + every(limits.l2);
    const D score = (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right);
    const auto has_rows = hn::And(hn::And(left.h_and_rows, rows_mask) > too_few, right_has_rows);
    const auto is_allowed = hn::And(hn::RebindMask(doubles, has_rows),
                                    hn::Min(h_left, h_right) >= every(limits.min_hessian));
    best = hn::Max(best, hn::IfThenElseZero(is_allowed, score));
  }
  return best;
}

}  // namespace

SumOfSquares add_to_histogram(const BinnedGroups& binned, std::span<const Row> rows,
                              const GradientSum* gradients, GradientSum* histogram) {
  const auto [cells, stride, features, starts] = binned;
  const size_t groups = divide_up(features, group_width);
  RowBlock block;
  SumOfSquares squares = 0;
  for (size_t first = 0; first < rows.size(); first += block_rows) {
    const size_t count = std::min(block_rows, rows.size() - first);
    for (size_t r = 0; r < count; ++r) {
      const Row row = rows[first + r];
      block.gradients[r] = gradients[row];
      squares += SumOfSquares{gradients[row].g} * gradients[row].g;
      for (size_t g = 0; g < groups; ++g)
        std::memcpy(&block.bins[g][r], cells + row * stride + g * group_width, group_width);
    }
    const Row* next = rows.data() + first + count;
    for (size_t g = 0; g < groups; ++g) {
      std::fill_n(&block.bins[g][count], rows_ahead, 0);
      const bool is_narrow = features - g * group_width <= group_width / 2;
      next = (is_narrow
                  ? add_group<group_width / 2>
                  : add_group<group_width>)(block.bins[g].data(), {block.gradients.data(), count},
                                            histogram + starts[g], groups,
                                            {next, rows.data() + rows.size(), binned, gradients});
    }
  }
  return squares;
}

void add_sums(std::span<const GradientSum> from, GradientSum* to) {
  const int64_t* terms = &from.data()->g;
  int64_t* sums = &to->g;
  for (size_t k = 0; k < 2 * from.size(); k += double_lanes)
    hn::StoreU(hn::LoadU(int64s, sums + k) + hn::LoadU(int64s, terms + k), int64s, sums + k);
}

void subtract_sums(std::span<const GradientSum> from, GradientSum* to) {
  const int64_t* terms = &from.data()->g;
  int64_t* sums = &to->g;
  for (size_t k = 0; k < 2 * from.size(); k += double_lanes)
    hn::StoreU(hn::LoadU(int64s, sums + k) - hn::LoadU(int64s, terms + k), int64s, sums + k);
}

void score_thresholds(std::span<const GradientSum> group, GradientSum total,
                      const SplitLimits& limits, std::span<double, group_width> scores) {
  const size_t count = group.size() / group_width;
  for (size_t f = 0; f < group_width; f += double_lanes) {
    Sums left{hn::Zero(int64s), hn::Zero(int64s)};
    D best = best_score(&group[f], count, left, total, limits, every(0));
    left.add(&group[f]);
    if (!hn::AllTrue(int64s, left.h_and_rows == hn::Zero(int64s)))
      best = best_score(&group[f], count, left, total, limits, best);
    store(best, &scores[f]);
  }
}

size_t partition_rows(std::span<Row> rows, const BinTest& test, Row* spare) {
  const hn::RebindToUnsigned<Floats> numbers;
  const uint8_t* const cells = test.cells;
  const size_t stride = test.stride;
  Row* left = rows.data();
  Row* right = spare;
  std::array<uint32_t, 256> directions;
  for (size_t first = 0; first < rows.size(); first += directions.size()) {
    const std::span block = rows.subspan(first, std::min(directions.size(), rows.size() - first));
    for (size_t r = 0; r < block.size(); ++r) {
      __builtin_prefetch(cells + rows[std::min(first + r + 64, rows.size() - 1)] * stride);
      directions[r] = test.goes_left[cells[block[r] * stride]];
    }
    size_t r = 0;
    // Only AVX-512 has an instruction for Compress. Elsewhere it is slower than the plain loop.
    for (; HWY_TARGET <= HWY_AVX3 && r + lanes <= block.size(); r += lanes) {
      const auto own = hn::LoadU(numbers, &block[r]);
      const auto is_right = hn::LoadU(numbers, &directions[r]) == hn::Zero(numbers);
      // Compressing in a register is far quicker than compressing into memory on some processors.
      hn::StoreU(hn::Compress(own, hn::Not(is_right)), numbers, left);
      hn::StoreU(hn::Compress(own, is_right), numbers, right);
      const size_t rights = hn::CountTrue(numbers, is_right);
      left += lanes - rights;
      right += rights;
    }
    for (; r < block.size(); ++r) {
      const size_t goes_left = directions[r];
      *left = *right = block[r];
      left += goes_left;
      right += 1 - goes_left;
    }
  }
  std::copy(spare, right, left);
  return left - rows.data();
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(add_to_histogram);
SumOfSquares add_to_histogram(const BinnedGroups& groups, std::span<const Row> rows,
                              const GradientSum* gradients, GradientSum* histogram) {
  return HWY_DYNAMIC_DISPATCH(add_to_histogram)(groups, rows, gradients, histogram);
}

HWY_EXPORT(add_sums);
void add_sums(std::span<const GradientSum> from, GradientSum* to) {
  HWY_DYNAMIC_DISPATCH(add_sums)(from, to);
}

HWY_EXPORT(subtract_sums);
void subtract_sums(std::span<const GradientSum> from, GradientSum* to) {
  HWY_DYNAMIC_DISPATCH(subtract_sums)(from, to);
}

HWY_EXPORT(score_thresholds);
void score_thresholds(std::span<const GradientSum> group, GradientSum total,
                      const SplitLimits& limits, std::span<double, group_width> scores) {
  HWY_DYNAMIC_DISPATCH(score_thresholds)(group, total, limits, scores);
}

HWY_EXPORT(partition_rows);
size_t partition_rows(std::span<Row> rows, const BinTest& test, Row* spare) {
  return HWY_DYNAMIC_DISPATCH(partition_rows)(rows, test, spare);
}

}  // namespace workings::kernels
#endif
