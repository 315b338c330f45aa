#include "kernels/cellwise.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/cellwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

void multiply(View values, ConstView factors) {
  for (size_t i = 0; i < values.storage().size(); i += lanes) {
    store(load(values.data + i) * load(factors.data + i), values.data + i);
  }
}

void combine(View out, float a, ConstView x, float b, ConstView y) {
  for (size_t i = 0; i < out.storage().size(); i += lanes) {
    store(hn::MulAdd(all(a), load(x.data + i), all(b) * load(y.data + i)), out.data + i);
  }
}

void rescale_columns(View out, ConstView x, const Rescaling& by) {
  for (size_t c = 0; c < out.stride(); c += lanes) {
    const V centre = by.centres == nullptr ? all(0) : load(by.centres + c);
    const V factor = load(by.factors + c);
    const V shift = by.shifts == nullptr ? all(0) : load(by.shifts + c);
    for (size_t r = 0; r < out.rows; ++r) {
      store(hn::MulAdd(load(x.row(r) + c) - centre, factor, shift), out.row(r) + c);
    }
  }
}

void column_moments(ConstView a, ConstView b, double* sums, double* products) {
  for (size_t c = 0; c < a.stride(); c += double_lanes) {
    D sum = every(0);
    D product = every(0);
    for (size_t r = 0; r < a.rows; ++r) {
      const D value = widen(a.row(r) + c);
      sum += value;
      product = hn::MulAdd(value, widen(b.row(r) + c), product);
    }
    store(sum, sums + c);
    store(product, products + c);
  }
}

void sum_rows(ConstView matrix, Range cols, float* sums) {
  std::fill_n(sums, cols.size(), 0.0F);
  for (size_t r = 0; r < matrix.rows; ++r) {
    const float* row = matrix.row(r) + cols.begin;
    for (size_t c = 0; c < cols.size(); c += lanes) store(load(sums + c) + load(row + c), sums + c);
  }
}

constexpr hn::Rebind<uint32_t, Floats> words;
using Words = hn::Vec<decltype(words)>;
HWY_INLINE Words word(uint32_t value) { return hn::Set(words, value); }
#include "kernels/maths/draw-inl.h"

void draw_uniform(uint64_t key, size_t first_row, View out) {
  const hn::Rebind<int32_t, Floats> integers;
  const Words first_columns = hn::Iota(words, 0);  // Iota goes through memory, which is slow
  for (size_t r = 0; r < out.rows; ++r) {
    const uint64_t seed = mix_bits(key + first_row + r);
    Words columns = first_columns;
    for (size_t c = 0; c < out.stride(); c += lanes, columns += word(lanes)) {
      const Words x = draw_bits(seed, columns);
      store(hn::ConvertTo(floats, hn::BitCast(integers, x)) * all(0x1p-24), out.row(r) + c);
    }
  }
}

void bernoulli_mask(View out, ConstView draws, ConstView probabilities, float value) {
  for (size_t r = 0; r < out.rows; ++r) {
    const float* probability = probabilities.row(probabilities.rows == 1 ? 0 : r);
    for (size_t c = 0; c < out.stride(); c += lanes) {
      store(hn::IfThenElseZero(load(draws.row(r) + c) < load(probability + c), all(value)),
            out.row(r) + c);
    }
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(multiply);
void multiply(View values, ConstView factors) { HWY_DYNAMIC_DISPATCH(multiply)(values, factors); }

HWY_EXPORT(combine);
void combine(View out, float a, ConstView x, float b, ConstView y) {
  HWY_DYNAMIC_DISPATCH(combine)(out, a, x, b, y);
}

HWY_EXPORT(rescale_columns);
void rescale_columns(View out, ConstView x, const Rescaling& by) {
  HWY_DYNAMIC_DISPATCH(rescale_columns)(out, x, by);
}

HWY_EXPORT(column_moments);
void column_moments(ConstView a, ConstView b, double* sums, double* products) {
  HWY_DYNAMIC_DISPATCH(column_moments)(a, b, sums, products);
}

HWY_EXPORT(sum_rows);
void sum_rows(ConstView matrix, Range cols, float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(matrix, cols, sums);
}

HWY_EXPORT(draw_uniform);
void draw_uniform(uint64_t key, size_t first_row, View out) {
  HWY_DYNAMIC_DISPATCH(draw_uniform)(key, first_row, out);
}

HWY_EXPORT(bernoulli_mask);
void bernoulli_mask(View out, ConstView draws, ConstView probabilities, float value) {
  HWY_DYNAMIC_DISPATCH(bernoulli_mask)(out, draws, probabilities, value);
}

}  // namespace workings::kernels
#endif
