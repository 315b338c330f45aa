#include "kernels/update.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/update.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// state = keep × state + take × fresh
HWY_INLINE V blend(float* state, double keep, V take, V fresh) {
  const V blended = hn::MulAdd(all(keep), load(state), take * fresh);
  store(blended, state);
  return blended;
}

HWY_INLINE V average(float* state, double decay, V fresh) {
  return blend(state, decay, all(1 - decay), fresh);
}

// The arguments are copies so that the compiler knows that no store changes them.
template <Optimizer kind>
void update_with(const UpdateRule rule, const UpdateBuffers buffers) {
  const V rate = all(rule.rate);
  const V l1 = all(rule.l1);
  const V l2 = all(rule.l2);
  const V inner_epsilon = all(rule.epsilon_in_root ? rule.epsilon : 0);
  const V outer_epsilon = all(rule.epsilon_in_root ? 0 : rule.epsilon);
  const V unbias_velocity = all(1 / rule.velocity_correction);
  const V unbias_squares = all(1 / rule.squares_correction);

  for (size_t i = 0; i < buffers.parameters.size(); i += lanes) {
    V theta = load(&buffers.parameters[i]);
    const V g = hn::MulAdd(l2, theta, load(buffers.gradients + i));
    V reach = rate;  // how far a steady gradient of 1 moves this parameter in a step
    if constexpr (kind == Optimizer::sgd) {
      theta -= rate * g;
    } else if constexpr (kind == Optimizer::momentum) {
      const V move = blend(buffers.velocity + i, rule.momentum, hn::Neg(rate), g);
      theta += rule.nesterov ? hn::NegMulAdd(rate, g, all(rule.momentum) * move) : move;
      reach = all(rule.rate / (1 - rule.momentum));
    } else {
      V direction = g;
      V squares = g * g;
      if constexpr (kind == Optimizer::adagrad) {
        squares = blend(buffers.squares + i, 1, all(1), squares);
      } else if constexpr (kind == Optimizer::rmsprop) {
        squares = average(buffers.squares + i, UpdateRule::rmsprop_decay, squares);
      } else {
        direction = average(buffers.velocity + i, rule.momentum, g) * unbias_velocity;
        squares = average(buffers.squares + i, rule.adam_decay, squares) * unbias_squares;
      }
      reach = rate / (hn::Sqrt(squares + inner_epsilon) + outer_epsilon);
      theta = hn::NegMulAdd(reach, direction, theta);
    }
    if (rule.l1 > 0) {
      // The proximal step: move towards zero and stop there.
      const V pull = reach * l1;
      theta -= hn::Clamp(theta, hn::Neg(pull), pull);
    }
    store(theta, &buffers.parameters[i]);
  }
}

}  // namespace

void update(const UpdateRule& rule, const UpdateBuffers& buffers) {
  switch (rule.optimizer) {
    case Optimizer::sgd: return update_with<Optimizer::sgd>(rule, buffers);
    case Optimizer::momentum: return update_with<Optimizer::momentum>(rule, buffers);
    case Optimizer::adagrad: return update_with<Optimizer::adagrad>(rule, buffers);
    case Optimizer::rmsprop: return update_with<Optimizer::rmsprop>(rule, buffers);
    case Optimizer::adam: return update_with<Optimizer::adam>(rule, buffers);
    case Optimizer::lbfgs: break;
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(update);
void update(const UpdateRule& rule, const UpdateBuffers& buffers) {
  assert(rule.optimizer != Optimizer::lbfgs);
  HWY_DYNAMIC_DISPATCH(update)(rule, buffers);
}

}  // namespace workings::kernels
#endif
