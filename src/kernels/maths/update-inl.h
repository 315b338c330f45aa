// One step of each first-order optimizer.

// state = decay × state + weight × value
WORKINGS_MATHS V accumulate(float* state, float decay, float weight, V value) {
  V updated = MulAdd(all(decay), load(state), all(weight) * value);
#ifdef __wasm__
  // FlushDenormals has no effect here, and a state that decays would stay a slow denormal for ever.
  updated = IfThenElse(Abs(updated) < all(1e-37), all(0), updated);
#endif
  store(updated, state);
  return updated;
}

// Adds the L2 term to the gradient, applies weight decay, updates the optimizer's state and the
// parameter, and then applies L1.
WORKINGS_MATHS void update_at(size_t i, Optimizer kind, const UpdateFactors& by,
                              const UpdateBuffers& buffers) {
  const V rate = all(by.learning_rate);
  V theta = load(buffers.parameters.data() + i);
  const V g = MulAdd(all(by.l2), theta, load(buffers.gradients + i));
  if (by.decay > 0) theta = NegMulAdd(all(by.decay), theta, theta);
  V step_size = rate;  // how far a constant gradient of 1 moves this parameter in a step
  if (kind == Optimizer::sgd) {
    theta -= rate * g;
  } else if (kind == Optimizer::momentum) {
    const V move = accumulate(buffers.velocity + i, by.velocity.decay, -by.learning_rate, g);
    theta += by.nesterov ? NegMulAdd(rate, g, all(by.velocity.decay) * move) : move;
    step_size = all(by.momentum_step_size);
  } else {
    const V direction =
        kind == Optimizer::adam
            ? accumulate(buffers.velocity + i, by.velocity.decay, by.velocity.weight, g) *
                  all(by.velocity.bias_correction)
            : g;
    const V squares = accumulate(buffers.squares + i, by.squares.decay, by.squares.weight, g * g) *
                      all(by.squares.bias_correction);
    step_size = rate / (Sqrt(squares + all(by.inner_epsilon)) + all(by.outer_epsilon));
    theta = NegMulAdd(step_size, direction, theta);
  }
  if (by.l1 > 0) {
    // The proximal step (soft thresholding): move towards zero, but not past it.
    const V threshold = step_size * all(by.l1);
    theta -= Clamp(theta, Neg(threshold), threshold);
  }
  store(theta, buffers.parameters.data() + i);
}
