#include "models/network/options.h"

#include <algorithm>
#include <bit>

namespace workings {
namespace {

Init init_for(Activation activation) {
  switch (activation) {
    case Activation::selu: return Init::lecun;
    case Activation::step:
    case Activation::sigmoid:
    case Activation::tanh:
    case Activation::identity: return Init::xavier;
    default: return Init::kaiming;
  }
}

double rate_for(Optimizer optimizer) {
  return optimizer == Optimizer::adam || optimizer == Optimizer::rmsprop ? 0.001 : 0.01;
}

// Small tables need several steps an epoch; large ones gain speed from larger batches.
size_t batch_for(size_t rows) {
  if (rows < 2'000) return 32;
  return rows < 40'000 ? 64 : 128;
}

}  // namespace

NetworkOptions with_defaults(NetworkOptions options, size_t rows) {
  if (!options.init) options.init = init_for(options.activation);
  if (options.optimizer == Optimizer::lbfgs) return options;
  if (!options.rate) options.rate = rate_for(options.optimizer);
  if (!options.batch) options.batch = BatchSize{batch_for(rows)};
  return options;
}

}  // namespace workings
