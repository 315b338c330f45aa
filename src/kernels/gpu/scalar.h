#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/activation.h"
#include "kernels/kernel_function.h"
#include "kernels/update.h"

#ifdef __CUDACC__
#define WORKINGS_ON_GPU __host__ __device__
#else
#define WORKINGS_ON_GPU
#endif

// kernels/maths for one number at a time, as a GPU's thread works. It is written with Highway's
// functions, so those are defined here for scalars.
namespace workings::gpu::scalar {

using V = float;
using D = double;
using Words = uint32_t;
using kernels::UpdateBuffers;
using kernels::UpdateFactors;

#define WORKINGS_MATHS WORKINGS_ON_GPU inline

WORKINGS_MATHS V all(double value) { return static_cast<V>(value); }
WORKINGS_MATHS D every(double value) { return value; }
WORKINGS_MATHS Words word(uint32_t value) { return value; }
WORKINGS_MATHS V load(const float* from) { return *from; }
WORKINGS_MATHS void store(V value, float* to) { *to = value; }
WORKINGS_MATHS V exp_of_negative(V x) { return expf(x); }
WORKINGS_MATHS D exp_of_negative(D x) { return exp(x); }
WORKINGS_MATHS V expm1_of(V x) { return expm1f(x); }
WORKINGS_MATHS V log1p_of(V x) { return log1pf(x); }
WORKINGS_MATHS V tanh_of(V x) { return tanhf(x); }
WORKINGS_MATHS D tanh_of(D x) { return tanh(x); }

WORKINGS_MATHS V Abs(V x) { return fabsf(x); }
WORKINGS_MATHS V Neg(V x) { return -x; }
WORKINGS_MATHS D Neg(D x) { return -x; }
WORKINGS_MATHS V Sqrt(V x) { return sqrtf(x); }
WORKINGS_MATHS D Sqrt(D x) { return sqrt(x); }
WORKINGS_MATHS V Max(V a, V b) { return fmaxf(a, b); }
WORKINGS_MATHS V Clamp(V x, V low, V high) { return fminf(fmaxf(x, low), high); }
WORKINGS_MATHS V MulAdd(V a, V b, V c) { return fmaf(a, b, c); }
WORKINGS_MATHS V NegMulAdd(V a, V b, V c) { return fmaf(-a, b, c); }
WORKINGS_MATHS V IfThenElse(bool holds, V yes, V no) { return holds ? yes : no; }
template <int bits>
WORKINGS_MATHS Words ShiftRight(Words x) {
  return x >> bits;
}

#include "kernels/maths/activation-inl.h"
#include "kernels/maths/draw-inl.h"
#include "kernels/maths/kernel_function-inl.h"
#include "kernels/maths/update-inl.h"

#undef WORKINGS_MATHS

}  // namespace workings::gpu::scalar
