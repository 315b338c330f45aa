#include "kernels/gradient_pairs.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gradient_pairs.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

void log_sum_exp(std::span<const double* const> logits, Range rows, double* out) {
  const size_t count = padded(rows.size());
  if (logits.size() == 1) {
    for (size_t r = 0; r < count; r += double_lanes) {
      const D logit = widen(logits[0] + rows.begin + r);
      const D sum = every(1) + exp_of_negative(hn::Neg(hn::Abs(logit)));
      store(hn::Max(logit, every(0)) + hn::Log(doubles, sum), out + r);
    }
    return;
  }
  // The highest logit is taken out first, so that no term overflows.
  std::copy_n(logits[0] + rows.begin, count, out);
  for (const double* own : logits) {
    for (size_t r = 0; r < count; r += double_lanes)
      store(hn::Max(widen(out + r), widen(own + rows.begin + r)), out + r);
  }
  std::array<double, GradientBlock::max_rows> sums{};
  for (const double* own : logits) {
    for (size_t r = 0; r < count; r += double_lanes)
      store(widen(&sums[r]) + exp_of_negative(widen(own + rows.begin + r) - widen(out + r)),
            &sums[r]);
  }
  for (size_t r = 0; r < count; r += double_lanes)
    store(widen(out + r) + hn::Log(doubles, widen(&sums[r])), out + r);
}

void cross_entropy_pairs(const CrossEntropyRows& rows, size_t label, GradientBlock& out) {
  const auto [logits, normalizers, labels, weights, count] = rows;
  const D own_class = every(static_cast<double>(label));
  for (size_t r = 0; r < padded(count); r += double_lanes) {
    const D p = exp_of_negative(widen(logits + r) - widen(normalizers + r));
    const D y = hn::IfThenElseZero(widen(labels + r) == own_class, every(1));
    store(widen(weights + r) * (p - y), &out.gradients[r]);
    store(widen(weights + r) * p * (every(1) - p), &out.hessians[r]);
  }
}

BlockTotals quantize(const GradientBlock& block, size_t count, FixedPoint units, GradientSum* out) {
  // Unsigned sums may wrap around.
  const hn::RebindToUnsigned<Doubles> bits;
  D absolute_gradient = every(0);
  D hessian = every(0);
  auto g_sum = hn::Zero(bits);
  auto h_sum = hn::Zero(bits);
  for (size_t k = 0; k < count; k += double_lanes) {
    const D g = widen(&block.gradients[k]);
    const D h = widen(&block.hessians[k]);
    absolute_gradient += hn::Abs(g);
    hessian += h;
    const I fixed_g = hn::ConvertTo(int64s, g * every(units.per_gradient));
    const I fixed_h = hn::AndNot(hn::Set(int64s, units.rows_mask),
                                 hn::ConvertTo(int64s, h * every(units.per_hessian)));
    g_sum += hn::BitCast(bits, fixed_g);
    h_sum += hn::BitCast(bits, fixed_h);
    hn::StoreInterleaved2(fixed_g, hn::Or(fixed_h, hn::Set(int64s, 1)), int64s, &out[k].g);
  }
  // On AVX-512, SumOfLanes adds as signed integers, which must not wrap around.
  const auto wrapping_sum = [&](auto lanes_to_add, uint64_t sum) HWY_ATTR {
    std::array<uint64_t, double_lanes> each{};
    hn::StoreU(lanes_to_add, bits, each.data());
    for (const uint64_t lane : each) sum += lane;
    return static_cast<int64_t>(sum);
  };
  return {sum_lanes(absolute_gradient),
          sum_lanes(hessian),
          {wrapping_sum(g_sum, 0), wrapping_sum(h_sum, count)}};
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(log_sum_exp);
void log_sum_exp(std::span<const double* const> logits, Range rows, double* out) {
  HWY_DYNAMIC_DISPATCH(log_sum_exp)(logits, rows, out);
}

HWY_EXPORT(cross_entropy_pairs);
void cross_entropy_pairs(const CrossEntropyRows& rows, size_t label, GradientBlock& out) {
  HWY_DYNAMIC_DISPATCH(cross_entropy_pairs)(rows, label, out);
}

HWY_EXPORT(quantize);
BlockTotals quantize(const GradientBlock& block, size_t count, FixedPoint units, GradientSum* out) {
  return HWY_DYNAMIC_DISPATCH(quantize)(block, count, units, out);
}

}  // namespace workings::kernels
#endif
