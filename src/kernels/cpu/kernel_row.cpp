#include "kernels/kernel_row.h"

#include <cassert>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kernel_row.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// Independent sums hide the latency of an addition.
constexpr size_t chains = 4;

// eˣ for x ≤ 0, as 2ᵏ × eʳ. It never gives a denormal, which makes it half the work of Highway's.
HWY_INLINE V decay(V x) {
  constexpr double ln2_head = 0.693359375;  // short enough for k × head to be exact
  x = hn::Max(x, all(-86));
  const V k = hn::Round(x * all(std::numbers::log2e));
  const V r =
      hn::NegMulAdd(k, all(std::numbers::ln2 - ln2_head), hn::NegMulAdd(k, all(ln2_head), x));
  V series = all(1.0 / 5040);
  for (const double factorial : {720, 120, 24, 6, 2, 1, 1})
    series = hn::MulAdd(series, r, all(1 / factorial));
  const hn::RebindToSigned<Floats> integers;
  return hn::BitCast(floats,
                     hn::BitCast(integers, series) + hn::ShiftLeft<23>(hn::ConvertTo(integers, k)));
}

#include "kernels/maths/kernel_function-inl.h"

template <bool distance>
HWY_INLINE void kernel_panel(const KernelFunction& kernel, ConstView panel, const float* query,
                             double* out) {
  for (size_t first = 0; first < Panels::width; first += chains * double_lanes) {
    D sums[chains];
    for (D& sum : sums) sum = every(0);
    for (size_t k = 0; k < panel.rows; ++k) {
      const D q = every(query[k]);
      for (size_t c = 0; c < chains; ++c) {
        const D x = widen(panel.data + k * Panels::width + first + c * double_lanes);
        sums[c] = distance ? hn::MulAdd(x - q, x - q, sums[c]) : hn::MulAdd(x, q, sums[c]);
      }
    }
    for (size_t c = 0; c < chains; ++c)
      store(kernel_value(kernel, sums[c]), out + first + c * double_lanes);
  }
}

}  // namespace

void kernel_row_in_double(const KernelFunction& kernel, const Panels& points, Range panels,
                          const float* query, double* out) {
  for (size_t p = panels.begin; p < panels.end; ++p) {
    if (kernel.uses_distance()) {
      kernel_panel<true>(kernel, points[p], query, out + p * Panels::width);
    } else {
      kernel_panel<false>(kernel, points[p], query, out + p * Panels::width);
    }
  }
}

void kernel_row_in_float(const KernelFunction& kernel, const Panels& points, Range panels,
                         const float* query, float* out) {
  assert(kernel.uses_distance());
  const V rate = all(-kernel.gamma);
  const bool root = kernel.kind == KernelKind::exponential;
  const size_t features = points.features();
  for (size_t first = panels.begin * Panels::width; first < panels.end * Panels::width;
       first += chains * lanes) {
    const float* column = points[first / Panels::width].data + first % Panels::width;
    V sums[chains];
    for (V& sum : sums) sum = all(0);
    for (size_t k = 0; k < features; ++k, column += Panels::width) {
      const V q = hn::Set(floats, query[k]);
      for (size_t c = 0; c < chains; ++c) {
        const V difference = load(column + c * lanes) - q;
        sums[c] = hn::MulAdd(difference, difference, sums[c]);
      }
    }
    for (size_t c = 0; c < chains; ++c) {
      store(decay(rate * (root ? hn::Sqrt(sums[c]) : sums[c])), out + first + c * lanes);
    }
  }
}

void apply_kernel(const KernelFunction& kernel, double* values) {
  for (size_t i = 0; i < Panels::width; i += double_lanes)
    store(kernel_value(kernel, widen(values + i)), values + i);
}

void rbf_from_dots(double gamma, float query_norm, const float* norms, const float* dots,
                   float* out) {
  for (size_t i = 0; i < Panels::width; i += lanes) {
    const V distance = hn::NegMulAdd(all(2), load(dots + i), load(norms + i) + all(query_norm));
    store(decay(all(-gamma) * hn::Max(distance, all(0))), out + i);
  }
}

void squared_norms(ConstView panel, float* out) {
  for (size_t i = 0; i < panel.cols; i += lanes) {
    V sum = all(0);
    for (size_t k = 0; k < panel.rows; ++k)
      sum = hn::MulAdd(load(panel.row(k) + i), load(panel.row(k) + i), sum);
    store(sum, out + i);
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(kernel_row_in_float);
void kernel_row(const KernelFunction& kernel, const Panels& points, Range panels,
                const float* query, float* out) {
  HWY_DYNAMIC_DISPATCH(kernel_row_in_float)(kernel, points, panels, query, out);
}

HWY_EXPORT(kernel_row_in_double);
void kernel_row(const KernelFunction& kernel, const Panels& points, Range panels,
                const float* query, double* out) {
  HWY_DYNAMIC_DISPATCH(kernel_row_in_double)(kernel, points, panels, query, out);
}

HWY_EXPORT(apply_kernel);
void apply_kernel(const KernelFunction& kernel, double* values) {
  HWY_DYNAMIC_DISPATCH(apply_kernel)(kernel, values);
}

HWY_EXPORT(rbf_from_dots);
void rbf_from_dots(double gamma, float query_norm, const float* norms, const float* dots,
                   float* out) {
  HWY_DYNAMIC_DISPATCH(rbf_from_dots)(gamma, query_norm, norms, dots, out);
}

HWY_EXPORT(squared_norms);
void squared_norms(ConstView panel, float* out) { HWY_DYNAMIC_DISPATCH(squared_norms)(panel, out); }

}  // namespace workings::kernels
#endif
