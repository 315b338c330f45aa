// The SVM's kernel functions.

WORKINGS_MATHS D power(D base, size_t exponent) {
  D result = every(1);
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return result;
}

// From the dot product, or the squared distance.
WORKINGS_MATHS D kernel_value(const KernelFunction& kernel, D raw) {
  const D gamma = every(kernel.gamma);
  switch (kernel.kind) {
    case KernelKind::poly: return power(gamma * raw + every(kernel.coef0), kernel.degree);
    case KernelKind::rbf: return exp_of_negative(Neg(gamma * raw));
    case KernelKind::sigmoid: return tanh_of(gamma * raw + every(kernel.coef0));
    case KernelKind::exponential: return exp_of_negative(Neg(gamma * Sqrt(raw)));
    default: return raw;
  }
}
