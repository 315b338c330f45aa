#include "kernels/working_pair.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/working_pair.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// The largest value so far in each lane, and where it was.
struct Argmax {
  D value;
  D at;

  HWY_INLINE void update(D values, D positions) {
    at = hn::IfThenElse(values > value, positions, at);
    value = hn::Max(value, values);
  }
  HWY_INLINE D best() const { return hn::MaxOfLanes(doubles, value); }
  // Ties go to the first.
  HWY_INLINE size_t position() const {
    const D positions = hn::IfThenElse(value < best(), every(HUGE_VAL), at);
    return static_cast<size_t>(hn::GetLane(hn::MinOfLanes(doubles, positions)));
  }
};

template <class T>
HWY_INLINE Extremes step_with(const PairScan scan, double step, const T* row_i, const T* row_j) {
  Argmax highest{every(-HUGE_VAL), every(0)};
  D lowest = every(HUGE_VAL);
  D positions = hn::Iota(doubles, 0);
  for (size_t k = 0; k < scan.size; k += double_lanes, positions += every(double_lanes)) {
    const D g =
        hn::NegMulAdd(every(step), widen(row_i + k) - widen(row_j + k), widen(scan.gradient + k));
    store(g, scan.gradient + k);
    highest.update(g - widen(scan.up_barrier + k), positions);
    lowest = hn::Min(lowest, g + widen(scan.low_barrier + k));
  }
  return {hn::GetLane(highest.best()), highest.position(),
          hn::GetLane(hn::MinOfLanes(doubles, lowest))};
}

template <class T>
HWY_INLINE size_t second_with(const PairScan scan, size_t i, const T* row_i, const T* diagonal) {
  const D least_curvature = every(1e-12);
  const D g_i = every(scan.gradient[i]);
  const D k_ii = every(diagonal[i]);
  Argmax best_gain{every(-1), every(0)};
  D positions = hn::Iota(doubles, 0);
  for (size_t k = 0; k < scan.size; k += double_lanes, positions += every(double_lanes)) {
    const D violation =
        hn::Max(g_i - widen(scan.gradient + k) - widen(scan.low_barrier + k), every(0));
    const D curvature = hn::NegMulAdd(every(2), widen(row_i + k), k_ii + widen(diagonal + k));
    best_gain.update(violation * violation / hn::Max(curvature, least_curvature), positions);
  }
  return best_gain.position();
}

}  // namespace

Extremes float_step(const PairScan& scan, double step, const float* row_i, const float* row_j) {
  return step_with(scan, step, row_i, row_j);
}
Extremes double_step(const PairScan& scan, double step, const double* row_i, const double* row_j) {
  return step_with(scan, step, row_i, row_j);
}
size_t float_second(const PairScan& scan, size_t i, const float* row_i, const float* diagonal) {
  return second_with(scan, i, row_i, diagonal);
}
size_t double_second(const PairScan& scan, size_t i, const double* row_i, const double* diagonal) {
  return second_with(scan, i, row_i, diagonal);
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(float_step);
Extremes step_and_scan(const PairScan& scan, double step, const float* row_i, const float* row_j) {
  return HWY_DYNAMIC_DISPATCH(float_step)(scan, step, row_i, row_j);
}

HWY_EXPORT(double_step);
Extremes step_and_scan(const PairScan& scan, double step, const double* row_i,
                       const double* row_j) {
  return HWY_DYNAMIC_DISPATCH(double_step)(scan, step, row_i, row_j);
}

HWY_EXPORT(float_second);
size_t select_second(const PairScan& scan, size_t i, const float* row_i, const float* diagonal) {
  return HWY_DYNAMIC_DISPATCH(float_second)(scan, i, row_i, diagonal);
}

HWY_EXPORT(double_second);
size_t select_second(const PairScan& scan, size_t i, const double* row_i, const double* diagonal) {
  return HWY_DYNAMIC_DISPATCH(double_second)(scan, i, row_i, diagonal);
}

}  // namespace workings::kernels
#endif
