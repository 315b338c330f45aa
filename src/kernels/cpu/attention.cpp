#include "kernels/attention.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

void softmax_columns(View products, const Attending& how) {
  const V lowest = all(std::numeric_limits<float>::lowest());
  const V scale = all(how.scale);
  const V first_columns = hn::Iota(floats, 0);
  for (size_t c = 0; c < products.cols; c += lanes) {
    const V last_keys = first_columns + all(static_cast<double>(how.last_key + c));
    V largest = lowest;
    V key = all(0);
    for (size_t k = 0; k < products.rows; ++k, key += all(1)) {
      const V score = load(products.row(k) + c) * scale;
      store(score, products.row(k) + c);
      if (how.scores) store(score, how.scores.row(k) + c);
      largest = hn::Max(largest, hn::IfThenElse(key > last_keys, lowest, score));
    }
    V sum = all(0);
    key = all(0);
    for (size_t k = 0; k < products.rows; ++k, key += all(1)) {
      const V gap = hn::Min(load(products.row(k) + c) - largest, all(0));
      const V power = hn::IfThenZeroElse(key > last_keys, exp_of_negative(gap));
      store(power, products.row(k) + c);
      sum += power;
    }
    const V inverse = all(1) / sum;
    for (size_t k = 0; k < products.rows; ++k)
      store(load(products.row(k) + c) * inverse, products.row(k) + c);
  }
}

void softmax_columns_backward(ConstView weights, ConstView errors, float scale, View out) {
  for (size_t c = 0; c < weights.cols; c += lanes) {
    V mean = all(0);
    for (size_t k = 0; k < weights.rows; ++k)
      mean = hn::MulAdd(load(weights.row(k) + c), load(errors.row(k) + c), mean);
    for (size_t k = 0; k < weights.rows; ++k) {
      store(all(scale) * load(weights.row(k) + c) * (load(errors.row(k) + c) - mean),
            out.row(k) + c);
    }
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(softmax_columns);
void softmax_columns(View products, const Attending& how) {
  HWY_DYNAMIC_DISPATCH(softmax_columns)(products, how);
}

HWY_EXPORT(softmax_columns_backward);
void softmax_columns_backward(ConstView weights, ConstView errors, float scale, View out) {
  HWY_DYNAMIC_DISPATCH(softmax_columns_backward)(weights, errors, scale, out);
}

}  // namespace workings::kernels
#endif
