// One step of each first-order optimizer.

// state = keep × state + take × fresh
WORKINGS_MATHS V blend(float* state, float keep, float take, V fresh) {
  const V blended = MulAdd(all(keep), load(state), all(take) * fresh);
  store(blended, state);
  return blended;
}

// L2, the optimizer's state, its step, and L1's shrinking.
WORKINGS_MATHS void update_at(size_t i, Optimizer kind, const UpdateFactors& by,
                              const UpdateBuffers& buffers) {
  const V rate = all(by.rate);
  V theta = load(buffers.parameters.data() + i);
  const V g = MulAdd(all(by.l2), theta, load(buffers.gradients + i));
  V reach = rate;  // how far a steady gradient of 1 moves this parameter in a step
  if (kind == Optimizer::sgd) {
    theta -= rate * g;
  } else if (kind == Optimizer::momentum) {
    const V move = blend(buffers.velocity + i, by.velocity.keep, -by.rate, g);
    theta += by.nesterov ? NegMulAdd(rate, g, all(by.velocity.keep) * move) : move;
    reach = all(by.momentum_reach);
  } else {
    const V direction = kind == Optimizer::adam
                            ? blend(buffers.velocity + i, by.velocity.keep, by.velocity.take, g) *
                                  all(by.velocity.unbias)
                            : g;
    const V squares = blend(buffers.squares + i, by.squares.keep, by.squares.take, g * g) *
                      all(by.squares.unbias);
    reach = rate / (Sqrt(squares + all(by.inner_epsilon)) + all(by.outer_epsilon));
    theta = NegMulAdd(reach, direction, theta);
  }
  if (by.l1 > 0) {
    // The proximal step: move towards zero and stop there.
    const V pull = reach * all(by.l1);
    theta -= Clamp(theta, Neg(pull), pull);
  }
  store(theta, buffers.parameters.data() + i);
}
