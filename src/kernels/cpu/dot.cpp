#include "kernels/dot.h"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/dot.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// A tile of sums. Each is added up in the same order, whatever the tile.
template <size_t tall, size_t wide, class T>
HWY_INLINE void dot_tile(const ValueRows<T>& values, WeightRows weights, double* out,
                         size_t out_stride) {
  D sums[tall][wide];
  for (size_t v = 0; v < tall; ++v) {
    for (size_t w = 0; w < wide; ++w) sums[v][w] = every(0);
  }
  const auto add_at = [&](size_t i, size_t counted) HWY_ATTR {
    D x[tall];
    for (size_t v = 0; v < tall; ++v) {
      x[v] = widen(values.first + v * values.stride + i);
      if (counted > 0) x[v] = hn::IfThenZeroElse(hn::FirstN(doubles, counted), x[v]);
    }
    for (size_t w = 0; w < wide; ++w) {
      const D weight = widen(weights.first + w * weights.stride + i);
      for (size_t v = 0; v < tall; ++v) sums[v][w] = hn::MulAdd(x[v], weight, sums[v][w]);
    }
  };
  size_t i = 0;
  for (; i + double_lanes <= values.size; i += double_lanes) add_at(i, 0);
  // The last vector overlaps the one before it.
  if (i < values.size) add_at(values.size - double_lanes, double_lanes - (values.size - i));
  for (size_t v = 0; v < tall; ++v) {
    for (size_t w = 0; w < wide; ++w) out[v * out_stride + w] = sum_lanes(sums[v][w]);
  }
}

template <size_t tall, class T>
HWY_INLINE void dot_band(const ValueRows<T>& values, WeightRows weights, double* out,
                         size_t out_stride) {
  constexpr size_t wide = double_lanes < 8 ? 2 : 5;
  size_t w = 0;
  const auto from = [&] {
    return WeightRows{weights.first + w * weights.stride, 1, weights.stride};
  };
  for (; w + wide <= weights.count; w += wide)
    dot_tile<tall, wide>(values, from(), out + w, out_stride);
  for (; w < weights.count; ++w) dot_tile<tall, 1>(values, from(), out + w, out_stride);
}

template <class T>
HWY_INLINE void dots_of(ValueRows<T> values, WeightRows weights, double* out, size_t out_stride) {
  constexpr size_t tall = 4;
  const bool fills_a_vector = values.size >= double_lanes;
  for (; fills_a_vector && values.count >= tall; values.count -= tall) {
    dot_band<tall>(values, weights, out, out_stride);
    values.first += tall * values.stride;
    out += tall * out_stride;
  }
  for (size_t v = 0; v < values.count; ++v) {
    const ValueRows<T> row{values.first + v * values.stride, values.size};
    if (fills_a_vector) dot_band<1>(row, weights, out + v * out_stride, 0);
    for (size_t w = 0; !fills_a_vector && w < weights.count; ++w) {
      out[v * out_stride + w] = std::inner_product(row.first, row.first + row.size,
                                                   weights.first + w * weights.stride, 0.0);
    }
  }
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

void float_dots(const ValueRows<float>& values, WeightRows weights, double* out,
                size_t out_stride) {
  dots_of(values, weights, out, out_stride);
}
void double_dots(const ValueRows<double>& values, WeightRows weights, double* out,
                 size_t out_stride) {
  dots_of(values, weights, out, out_stride);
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
void dots(const ValueRows<float>& values, WeightRows weights, double* out, size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(float_dots)(values, weights, out, out_stride);
}

HWY_EXPORT(double_dots);
void dots(const ValueRows<double>& values, WeightRows weights, double* out, size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(double_dots)(values, weights, out, out_stride);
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
