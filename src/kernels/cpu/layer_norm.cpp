#include "kernels/layer_norm.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/layer_norm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// The vector at column `c` of a row, with 0 in place of the padding.
HWY_INLINE V without_padding(V values, size_t c, size_t cols) {
  return c + lanes <= cols ? values : hn::IfThenElseZero(hn::FirstN(floats, cols - c), values);
}

HWY_INLINE V mean_of(V sums, size_t cols) {
  return hn::SumOfLanes(floats, sums) / all(static_cast<double>(cols));
}

}  // namespace

// Each loop over the rows is short, so that the processor overlaps the rows' long dependencies.
void layer_norm(ConstView x, ConstView scale, float epsilon, const NormalizedRows& kept, View out) {
  const size_t cols = x.cols;
  for (size_t r = 0; r < x.rows; ++r) {
    V sums = all(0);
    for (size_t c = 0; c < cols; c += lanes) sums += without_padding(load(x.row(r) + c), c, cols);
    kept.statistics(r, row_mean) = hn::GetLane(mean_of(sums, cols));
  }
  for (size_t r = 0; r < x.rows; ++r) {
    const V mean = all(kept.statistics(r, row_mean));
    V squares = all(0);
    for (size_t c = 0; c < cols; c += lanes) {
      const V centred = without_padding(load(x.row(r) + c) - mean, c, cols);
      store(centred, kept.normalized.row(r) + c);
      squares = hn::MulAdd(centred, centred, squares);
    }
    const float variance = kept.statistics(r, row_variance) = hn::GetLane(mean_of(squares, cols));
    kept.statistics(r, row_inverse_deviation) = 1 / std::sqrt(variance + epsilon);
  }
  for (size_t r = 0; r < x.rows; ++r) {
    const V inverse = all(kept.statistics(r, row_inverse_deviation));
    for (size_t c = 0; c < cols; c += lanes) {
      const V normalized = load(kept.normalized.row(r) + c) * inverse;
      store(normalized, kept.normalized.row(r) + c);
      store(hn::MulAdd(normalized, load(scale.row(0) + c), load(scale.row(1) + c)), out.row(r) + c);
    }
  }
}

void layer_norm_backward(ConstView errors, ConstView scale, const NormalizedRows& kept, View out) {
  const size_t cols = errors.cols;
  for (size_t r = 0; r < errors.rows; ++r) {
    const float* normalized = kept.normalized.row(r);
    V sums = all(0);
    V products = all(0);
    for (size_t c = 0; c < cols; c += lanes) {
      const V g = load(errors.row(r) + c) * load(scale.row(0) + c);
      sums += g;
      products = hn::MulAdd(g, load(normalized + c), products);
    }
    const V mean = mean_of(sums, cols);
    const V along = mean_of(products, cols);
    const V inverse = all(kept.statistics(r, row_inverse_deviation));
    for (size_t c = 0; c < cols; c += lanes) {
      const V g = load(errors.row(r) + c) * load(scale.row(0) + c);
      const V rest = hn::NegMulAdd(load(normalized + c), along, g - mean);
      store(without_padding(rest * inverse, c, cols), out.row(r) + c);
    }
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(layer_norm);
void layer_norm(ConstView x, ConstView scale, float epsilon, const NormalizedRows& kept, View out) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(x, scale, epsilon, kept, out);
}

HWY_EXPORT(layer_norm_backward);
void layer_norm_backward(ConstView errors, ConstView scale, const NormalizedRows& kept, View out) {
  HWY_DYNAMIC_DISPATCH(layer_norm_backward)(errors, scale, kept, out);
}

}  // namespace workings::kernels
#endif
