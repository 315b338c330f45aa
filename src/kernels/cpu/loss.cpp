#include "kernels/loss.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/maths/regression_loss.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/loss.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// The vector at column `c` of a row, with `filler` in place of the padding.
HWY_INLINE V load_or(const float* row, size_t c, size_t cols, V filler) {
  return hn::IfThenElse(hn::FirstN(floats, c < cols ? std::min(cols - c, lanes) : 0), load(row + c),
                        filler);
}

HWY_INLINE float total(V values) { return hn::GetLane(hn::SumOfLanes(floats, values)); }

struct Normaliser {
  V largest;
  float sum;  // of exp(logit − largest)
};

// Subtracting the largest logit changes no probability, and keeps exp from overflowing.
HWY_INLINE Normaliser softmax_row(const float* logits, size_t cols, float* probabilities) {
  const V lowest = all(std::numeric_limits<float>::lowest());
  V largest = lowest;
  for (size_t c = 0; c < cols; c += lanes) {
    largest = hn::Max(largest, load_or(logits, c, cols, lowest));
  }
  largest = hn::MaxOfLanes(floats, largest);
  V sums = all(0);
  for (size_t c = 0; c < padded(cols); c += lanes) {
    const V e = exp_of_negative(load_or(logits, c, cols, lowest) - largest);
    store(e, probabilities + c);
    sums += e;
  }
  const float sum = total(sums);
  for (size_t c = 0; c < cols; c += lanes) {
    store(load(probabilities + c) / all(sum), probabilities + c);
  }
  return {largest, sum};
}

// −Σ y log ŷ, from the logits: it stays exact where ŷ has rounded to zero.
HWY_INLINE float cross_entropy(const float* logits, const float* y, size_t cols, float* y_hat) {
  const Normaliser normaliser = softmax_row(logits, cols, y_hat);
  V shortfall = all(0);
  for (size_t c = 0; c < cols; c += lanes) {
    const V gap = normaliser.largest - load_or(logits, c, cols, normaliser.largest);
    shortfall = hn::MulAdd(load(y + c), gap, shortfall);
  }
  return total(shortfall) + std::log(normaliser.sum);
}

// ½ Σ (ŷ − y)²
HWY_INLINE float squared(const float* outputs, const float* y, size_t cols, float* y_hat) {
  V sums = all(0);
  for (size_t c = 0; c < padded(cols); c += lanes) {
    const V prediction = load_or(outputs, c, cols, all(0));
    store(prediction, y_hat + c);
    const V error = prediction - load(y + c);
    sums = hn::MulAdd(error, error, sums);
  }
  return total(sums) / 2;
}

}  // namespace

void softmax(ConstView logits, View probabilities) {
  for (size_t r = 0; r < logits.rows; ++r) {
    softmax_row(logits.row(r), logits.cols, probabilities.row(r));
  }
}

void loss_and_gradient(Loss loss, const LossBuffers& buffers) {
  const size_t cols = buffers.outputs.cols;
  for (size_t r = 0; r < buffers.outputs.rows; ++r) {
    const float* outputs = buffers.outputs.row(r);
    const float* y = buffers.targets.row(r);
    float* y_hat = buffers.predictions.row(r);
    buffers.losses[r] = loss == Loss::cross_entropy ? cross_entropy(outputs, y, cols, y_hat)
                                                    : squared(outputs, y, cols, y_hat);
    const V weight = all(buffers.weights[r]);
    for (size_t c = 0; c < padded(cols); c += lanes) {
      store(weight * (load(y_hat + c) - load(y + c)), buffers.gradients.row(r) + c);
    }
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(softmax);
void softmax(ConstView logits, View probabilities) {
  HWY_DYNAMIC_DISPATCH(softmax)(logits, probabilities);
}

HWY_EXPORT(loss_and_gradient);
void loss_and_gradient(LossFunction loss, const LossBuffers& buffers) {
  if (loss.kind <= Loss::squared)
    return HWY_DYNAMIC_DISPATCH(loss_and_gradient)(loss.kind, buffers);
  std::ranges::fill(buffers.predictions.storage(), 0);
  std::ranges::fill(buffers.gradients.storage(), 0);
  for (size_t r = 0; r < buffers.outputs.rows; ++r) {
    const LossAt at = regression_loss(loss, buffers.outputs(r, 0), buffers.targets(r, 0));
    buffers.predictions(r, 0) = buffers.outputs(r, 0);
    buffers.losses[r] = static_cast<float>(at.value);
    buffers.gradients(r, 0) = static_cast<float>(buffers.weights[r] * at.gradient);
  }
}

}  // namespace workings::kernels
#endif
