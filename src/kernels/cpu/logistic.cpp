#include "kernels/logistic.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/logistic.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

using Scratch = std::vector<double, LineAllocator<double>>;

// Points are taken in strips, whose rows stay in registers.
constexpr size_t strip_vectors = 8;
constexpr size_t strip = strip_vectors * double_lanes;

HWY_INLINE void logits_of_strip(const double* x, size_t terms, const double* weights, double* out) {
  D sums[strip_vectors];
  for (D& sum : sums) sum = every(0);
  for (size_t k = 0; k < terms; ++k) {
    const D weight = every(weights[k]);
    for (size_t v = 0; v < strip_vectors; ++v) {
      sums[v] = hn::MulAdd(weight, widen(x + k * strip + v * double_lanes), sums[v]);
    }
  }
  for (size_t v = 0; v < strip_vectors; ++v) store(sums[v], out + v * double_lanes);
}

// Turns one vector of points' logits into weight × (ŷ − y), and gives weight × loss.
HWY_INLINE D logits_to_deltas(double* z, size_t logits, D label, D weight) {
  D largest = logits == 1 ? every(0) : widen(z);
  D labelled = every(0);
  for (size_t c = 0; c < logits; ++c) {
    largest = hn::Max(largest, widen(z + c * strip));
    labelled =
        hn::IfThenElse(label == every(static_cast<double>(c)), widen(z + c * strip), labelled);
  }
  D sum = logits == 1 ? exp_of_negative(hn::Neg(largest)) : every(0);
  for (size_t c = 0; c < logits; ++c) {
    const D power = exp_of_negative(widen(z + c * strip) - largest);
    store(power, z + c * strip);
    sum += power;
  }
  const D factor = weight / sum;
  for (size_t c = 0; c < logits; ++c) {
    const D y = hn::IfThenElseZero(label == every(static_cast<double>(c)), weight);
    store(widen(z + c * strip) * factor - y, z + c * strip);
  }
  return weight * (hn::Log(doubles, sum) + (largest - labelled));
}

// Each lane keeps its own sum until the end.
HWY_INLINE void add_gradient(const double* x, size_t terms, const double* deltas,
                             double* lane_sums) {
  D delta[strip_vectors];
  for (size_t v = 0; v < strip_vectors; ++v) delta[v] = widen(deltas + v * double_lanes);
  for (size_t k = 0; k < terms; ++k) {
    D sum = widen(lane_sums + k * double_lanes);
    for (size_t v = 0; v < strip_vectors; ++v) {
      sum = hn::MulAdd(delta[v], widen(x + k * strip + v * double_lanes), sum);
    }
    store(sum, lane_sums + k * double_lanes);
  }
}

}  // namespace

double logistic_loss(const LogisticBatch& batch, Range panels, double* gradient) {
  const size_t terms = batch.points.features() + 1;
  Scratch x(terms * strip, 1);  // the last row stays 1, for the bias
  Scratch z(batch.logits * strip);
  Scratch lane_sums(batch.logits * terms * double_lanes);
  D loss = every(0);
  for (size_t first = panels.begin * Panels::width; first < panels.end * Panels::width;
       first += strip) {
    const ConstView panel = batch.points[first / Panels::width];
    for (size_t k = 0; k < panel.rows; ++k) {
      for (size_t i = 0; i < strip; i += double_lanes) {
        store(widen(panel.row(k) + first % Panels::width + i), &x[k * strip + i]);
      }
    }
    for (size_t c = 0; c < batch.logits; ++c) {
      logits_of_strip(x.data(), terms, batch.parameters + c * terms, &z[c * strip]);
    }
    for (size_t i = 0; i < strip; i += double_lanes) {
      loss += logits_to_deltas(&z[i], batch.logits, widen(batch.labels + first + i),
                               widen(batch.weights + first + i));
    }
    for (size_t c = 0; c < batch.logits; ++c) {
      add_gradient(x.data(), terms, &z[c * strip], &lane_sums[c * terms * double_lanes]);
    }
  }
  for (size_t i = 0; i < batch.logits * terms; ++i)
    gradient[i] = sum_lanes(widen(&lane_sums[i * double_lanes]));
  return sum_lanes(loss);
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(logistic_loss);
double logistic_loss(const LogisticBatch& batch, Range panels, double* gradient) {
  return HWY_DYNAMIC_DISPATCH(logistic_loss)(batch, panels, gradient);
}

}  // namespace workings::kernels
#endif
