#include "kernels/update.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/update.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/maths/update-inl.h"

// The arguments are copies so that the compiler knows that no store changes them.
template <Optimizer kind>
void update_with(const UpdateFactors by, const UpdateBuffers buffers) {
  for (size_t i = 0; i < buffers.parameters.size(); i += lanes) update_at(i, kind, by, buffers);
}

}  // namespace

void update(const UpdateRule& rule, const UpdateBuffers& buffers) {
  const UpdateFactors by = factors_of(rule);
  switch (rule.optimizer) {
    case Optimizer::sgd: return update_with<Optimizer::sgd>(by, buffers);
    case Optimizer::momentum: return update_with<Optimizer::momentum>(by, buffers);
    case Optimizer::adagrad: return update_with<Optimizer::adagrad>(by, buffers);
    case Optimizer::rmsprop: return update_with<Optimizer::rmsprop>(by, buffers);
    case Optimizer::adam: return update_with<Optimizer::adam>(by, buffers);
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
