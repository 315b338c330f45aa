// The vector of floats that the kernels share, and the functions that kernels/maths needs for it.
// Highway includes this once per instruction set.
#if defined(WORKINGS_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORKINGS_VECTOR_INL_H
#undef WORKINGS_VECTOR_INL_H
#else
#define WORKINGS_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "base/matrix.h"

#define WORKINGS_MATHS HWY_INLINE

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, line_floats>;
using V = hn::Vec<Floats>;
inline constexpr Floats floats;
inline constexpr size_t lanes = hn::MaxLanes(floats);

HWY_INLINE V all(double value) { return hn::Set(floats, static_cast<float>(value)); }
HWY_INLINE V load(const float* aligned) { return hn::Load(floats, aligned); }
HWY_INLINE void store(V values, float* aligned) { hn::Store(values, floats, aligned); }

// eˣ for x ≤ 0. Highway's Exp is wrong for large x, so formulas are arranged never to need it.
HWY_INLINE V exp_of_negative(V x) { return hn::Exp(floats, hn::Max(x, all(-105))); }
HWY_INLINE V expm1_of(V x) { return hn::Expm1(floats, x); }
HWY_INLINE V log1p_of(V x) { return hn::Log1p(floats, x); }
HWY_INLINE V tanh_of(V x) { return hn::Tanh(floats, x); }

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
