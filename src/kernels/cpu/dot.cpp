#include "kernels/dot.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/dot.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

template <size_t rows, class T>
HWY_INLINE void dot_rows(std::span<const T> values, const double* weights, size_t stride,
                         double* out) {
  D sums[rows];
  for (D& sum : sums) sum = every(0);
  size_t i = 0;
  for (; i + double_lanes <= values.size(); i += double_lanes) {
    const D x = widen(&values[i]);
    for (size_t r = 0; r < rows; ++r)
      sums[r] = hn::MulAdd(x, widen(weights + r * stride + i), sums[r]);
  }
  for (size_t r = 0; r < rows; ++r) {
    double sum = sum_lanes(sums[r]);
    for (size_t rest = i; rest < values.size(); ++rest)
      sum += values[rest] * weights[r * stride + rest];
    out[r] = sum;
  }
}

template <class T>
HWY_INLINE void dots_of(std::span<const T> values, WeightRows weights, double* out) {
  constexpr size_t together = 5;
  size_t r = 0;
  for (; r + together <= weights.count; r += together) {
    dot_rows<together>(values, weights.first + r * weights.stride, weights.stride, out + r);
  }
  for (; r < weights.count; ++r)
    dot_rows<1>(values, weights.first + r * weights.stride, 0, out + r);
}

template <class T>
HWY_INLINE void add_of(double* to, double factor, std::span<const T> values) {
  size_t i = 0;
  for (; i + double_lanes <= values.size(); i += double_lanes) {
    store(hn::MulAdd(every(factor), widen(&values[i]), widen(to + i)), to + i);
  }
  for (; i < values.size(); ++i) to[i] += factor * values[i];
}

}  // namespace

void float_dots(std::span<const float> values, WeightRows weights, double* out) {
  dots_of(values, weights, out);
}
void double_dots(std::span<const double> values, WeightRows weights, double* out) {
  dots_of(values, weights, out);
}
void add_floats(double* to, double factor, std::span<const float> values) {
  add_of(to, factor, values);
}
void add_doubles(double* to, double factor, std::span<const double> values) {
  add_of(to, factor, values);
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(float_dots);
void dots(std::span<const float> values, WeightRows weights, double* out) {
  HWY_DYNAMIC_DISPATCH(float_dots)(values, weights, out);
}

HWY_EXPORT(double_dots);
void dots(std::span<const double> values, WeightRows weights, double* out) {
  HWY_DYNAMIC_DISPATCH(double_dots)(values, weights, out);
}

HWY_EXPORT(add_floats);
void add_scaled(double* to, double factor, std::span<const float> values) {
  HWY_DYNAMIC_DISPATCH(add_floats)(to, factor, values);
}

HWY_EXPORT(add_doubles);
void add_scaled(double* to, double factor, std::span<const double> values) {
  HWY_DYNAMIC_DISPATCH(add_doubles)(to, factor, values);
}

}  // namespace workings::kernels
#endif
