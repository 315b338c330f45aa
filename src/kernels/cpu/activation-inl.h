// Each activation beside its derivative. Highway includes this once per instruction set.
#if defined(WORKINGS_ACTIVATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORKINGS_ACTIVATION_INL_H
#undef WORKINGS_ACTIVATION_INL_H
#else
#define WORKINGS_ACTIVATION_INL_H
#endif

#include <numbers>

#include "kernels/activation.h"
#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

struct Activated {
  V value;
  V slope;
};

HWY_INLINE V by_sign(V z, V if_positive, V otherwise) {
  return hn::IfThenElse(z > all(0), if_positive, otherwise);
}

HWY_INLINE Activated sigmoid(V z) {
  const V e = exp_of_negative(hn::Neg(hn::Abs(z)));
  const V larger = all(1) / (all(1) + e);
  const V smaller = e * larger;
  return {by_sign(z, larger, smaller), larger * smaller};
}

HWY_INLINE Activated elu(V z, double alpha) {
  const V below = all(alpha) * hn::Expm1(floats, hn::Clamp(z, all(-30), all(0)));
  return {by_sign(z, z, below), by_sign(z, all(1), below + all(alpha))};
}

// The normal distribution Φ and its density: Abramowitz and Stegun 26.2.17, good to 7.5e-8.
HWY_INLINE Activated normal_distribution(V z) {
  const V density =
      exp_of_negative(all(-0.5) * z * z) * all(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  const V t = all(1) / hn::MulAdd(all(0.2316419), hn::Abs(z), all(1));
  V series = all(1.330274429);
  for (const double coefficient : {-1.821255978, 1.781477937, -0.356563782, 0.319381530}) {
    series = hn::MulAdd(series, t, all(coefficient));
  }
  const V tail = density * series * t;
  return {by_sign(z, all(1) - tail, tail), density};
}

// z × gate(z), and its derivative by the product rule.
HWY_INLINE Activated gated(V z, Activated gate) {
  return {z * gate.value, hn::MulAdd(z, gate.slope, gate.value)};
}

template <Activation kind>
HWY_INLINE Activated activate(V z) {
  switch (kind) {
    case Activation::step: return {by_sign(z, all(1), all(0)), all(0)};
    case Activation::sigmoid: return sigmoid(z);
    case Activation::tanh: {
      const V a = hn::Tanh(floats, z);
      return {a, all(1) - a * a};
    }
    case Activation::softplus: {
      const V curve = hn::Log1p(floats, exp_of_negative(hn::Neg(hn::Abs(z))));
      return {hn::Max(z, all(0)) + curve, sigmoid(z).value};
    }
    case Activation::relu: return {by_sign(z, z, all(0)), by_sign(z, all(1), all(0))};
    case Activation::leaky_relu: {
      const V slope = by_sign(z, all(1), all(leaky_relu_slope));
      return {slope * z, slope};
    }
    case Activation::elu: return elu(z, 1);
    case Activation::selu: {
      const Activated unscaled = elu(z, selu_alpha);
      return {all(selu_scale) * unscaled.value, all(selu_scale) * unscaled.slope};
    }
    case Activation::gelu: return gated(z, normal_distribution(z));
    case Activation::swish: return gated(z, sigmoid(z));
    case Activation::identity: break;
  }
  return {z, all(1)};
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
