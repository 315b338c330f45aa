#include "kernels/exit_leaves.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/exit_leaves.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// The candidate leaves of this many vectors of rows stay in registers.
constexpr size_t vectors = 8;
using Candidates = std::array<I, vectors>;

template <class Node, class GoesRight>
HWY_INLINE void rule_out(std::span<const Node> nodes, const TileColumn* tile, size_t first,
                         Candidates& leaves, const GoesRight& goes_right) {
  for (const Node& node : nodes) {
    const double* values = &tile[node.column].values[first];
    const I kept = hn::Set(int64s, static_cast<int64_t>(node.leaves_kept));
    for (size_t v = 0; v < vectors; ++v) {
      const auto mask = goes_right(node, hn::Load(doubles, values + v * double_lanes));
      leaves[v] = hn::IfThenElse(hn::RebindMask(int64s, mask), hn::And(leaves[v], kept), leaves[v]);
    }
  }
}

struct IsAbove {
  HWY_INLINE auto operator()(const ThresholdNode& node, D x) const {
    return x > every(node.threshold);
  }
};
struct IsAboveOrMissing {
  HWY_INLINE auto operator()(const ThresholdNode& node, D x) const {
    return hn::Not(x <= every(node.threshold));
  }
};
struct IsInSet {
  HWY_INLINE auto operator()(const CategoryNode& node, D x) const {
    const hn::RebindToUnsigned<Doubles> bits;
    auto word = hn::Set(bits, node.goes_right[0]);
    for (size_t w = 1; w < node.goes_right.size(); ++w) {
      word = hn::IfThenElse(hn::RebindMask(bits, x >= every(64 * static_cast<double>(w))),
                            hn::Set(bits, node.goes_right[w]), word);
    }
    // Adding 2⁵² moves a small whole number into the lowest bits.
    const auto position = hn::And(hn::BitCast(bits, x + every(0x1p52)), hn::Set(bits, 63));
    return hn::RebindMask(doubles, hn::TestBit(word >> position, hn::Set(bits, 1)));
  }
};

}  // namespace

void add_exit_leaves(const SmallTree& tree, const TileColumn* tile, TileColumn& scores) {
  std::array<int64_t, tile_rows> remaining;
  for (size_t first = 0; first < tile_rows; first += vectors * double_lanes) {
    Candidates leaves{};
    for (I& own : leaves) own = hn::Set(int64s, -1);
    rule_out(tree.missing_left, tile, first, leaves, IsAbove());
    rule_out(tree.missing_right, tile, first, leaves, IsAboveOrMissing());
    rule_out(tree.categories, tile, first, leaves, IsInSet());
    for (size_t v = 0; v < vectors; ++v)
      hn::StoreU(leaves[v], int64s, &remaining[first + v * double_lanes]);
  }
  for (size_t r = 0; r < tile_rows; ++r)
    scores.values[r] += tree.leaf_values[std::countr_zero(static_cast<uint64_t>(remaining[r]))];
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(add_exit_leaves);
void add_exit_leaves(const SmallTree& tree, const TileColumn* tile, TileColumn& scores) {
  HWY_DYNAMIC_DISPATCH(add_exit_leaves)(tree, tile, scores);
}

}  // namespace workings::kernels
#endif
