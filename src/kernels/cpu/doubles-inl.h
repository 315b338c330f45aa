// Vectors of doubles, over floats or doubles in memory. Included once per instruction set.
#if defined(WORKINGS_DOUBLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORKINGS_DOUBLES_INL_H
#undef WORKINGS_DOUBLES_INL_H
#else
#define WORKINGS_DOUBLES_INL_H
#endif

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

using Doubles = hn::CappedTag<double, line_floats / 2>;
using D = hn::Vec<Doubles>;
inline constexpr Doubles doubles;
inline constexpr size_t double_lanes = hn::MaxLanes(doubles);

using Int64s = hn::RebindToSigned<Doubles>;
using I = hn::Vec<Int64s>;
inline constexpr Int64s int64s;

HWY_INLINE D every(double value) { return hn::Set(doubles, value); }
HWY_INLINE D widen(const double* from) { return hn::LoadU(doubles, from); }
HWY_INLINE D widen(const float* from) {
  return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, Doubles>(), from));
}
HWY_INLINE void store(D values, double* to) { hn::StoreU(values, doubles, to); }
HWY_INLINE double sum_lanes(D values) { return hn::GetLane(hn::SumOfLanes(doubles, values)); }
HWY_INLINE D tanh_of(D x) { return hn::Tanh(doubles, x); }
HWY_INLINE D exp_of_negative(D x) { return hn::Exp(doubles, hn::Max(x, every(-700))); }

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
