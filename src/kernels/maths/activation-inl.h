// Each activation beside its derivative.

struct Activated {
  V value;
  V derivative;
};

WORKINGS_MATHS V by_sign(V z, V if_positive, V otherwise) {
  return IfThenElse(z > all(0), if_positive, otherwise);
}

WORKINGS_MATHS Activated sigmoid(V z) {
  const V e = exp_of_negative(Neg(Abs(z)));
  const V larger = all(1) / (all(1) + e);
  const V smaller = e * larger;
  return {by_sign(z, larger, smaller), larger * smaller};
}

WORKINGS_MATHS Activated elu(V z, double alpha) {
  const V below = all(alpha) * expm1_of(Clamp(z, all(-30), all(0)));
  return {by_sign(z, z, below), by_sign(z, all(1), below + all(alpha))};
}

// The normal distribution Φ and its density: Abramowitz and Stegun 26.2.17, good to 7.5e-8.
WORKINGS_MATHS Activated normal_distribution(V z) {
  const V density =
      exp_of_negative(all(-0.5) * z * z) * all(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  const V t = all(1) / MulAdd(all(0.2316419), Abs(z), all(1));
  V series = all(1.330274429);
  for (const double coefficient : {-1.821255978, 1.781477937, -0.356563782, 0.319381530}) {
    series = MulAdd(series, t, all(coefficient));
  }
  const V tail = density * series * t;
  return {by_sign(z, all(1) - tail, tail), density};
}

// z × gate(z), and its derivative by the product rule.
WORKINGS_MATHS Activated gated(V z, Activated gate) {
  return {z * gate.value, MulAdd(z, gate.derivative, gate.value)};
}

WORKINGS_MATHS Activated activate(Activation kind, V z) {
  switch (kind) {
    case Activation::step: return {by_sign(z, all(1), all(0)), all(0)};
    case Activation::sigmoid: return sigmoid(z);
    case Activation::tanh: {
      const V a = tanh_of(z);
      return {a, all(1) - a * a};
    }
    case Activation::softplus: {
      const V curve = log1p_of(exp_of_negative(Neg(Abs(z))));
      return {Max(z, all(0)) + curve, sigmoid(z).value};
    }
    case Activation::relu: return {by_sign(z, z, all(0)), by_sign(z, all(1), all(0))};
    case Activation::leaky_relu: {
      const V derivative = by_sign(z, all(1), all(leaky_relu_slope));
      return {derivative * z, derivative};
    }
    case Activation::elu: return elu(z, 1);
    case Activation::selu: {
      const Activated unscaled = elu(z, selu_alpha);
      return {all(selu_scale) * unscaled.value, all(selu_scale) * unscaled.derivative};
    }
    case Activation::gelu: return gated(z, normal_distribution(z));
    case Activation::gelu_tanh: {
      // ½(1 + tanh u) is the sigmoid of 2u.
      const V square = all(gelu_cubic) * Clamp(z * z, all(0), all(1e4));
      const Activated gate = sigmoid(all(2 * gelu_slope) * MulAdd(z, square, z));
      const V inner_derivative = all(2 * gelu_slope) * MulAdd(all(3), square, all(1));
      return gated(z, {gate.value, gate.derivative * inner_derivative});
    }
    case Activation::swish: return gated(z, sigmoid(z));
    case Activation::identity: break;
  }
  return {z, all(1)};
}
