#include "models/network/options.h"

namespace workings {
namespace {

// Each coefficient of a spline gets a gradient from only a few rows, so a KAN needs a higher rate.
double rate_for(const NetworkOptions& options) {
  const bool averages =
      options.optimizer == Optimizer::adam || options.optimizer == Optimizer::rmsprop;
  return averages && options.grid.empty() ? 0.001 : 0.01;
}

// Small tables need several steps an epoch; large ones gain speed from larger batches.
size_t batch_for(size_t rows) {
  if (rows < 2'000) return 32;
  return rows < 40'000 ? 64 : 128;
}

}  // namespace

NetworkOptions with_defaults(NetworkOptions options, size_t rows) {
  if (options.optimizer == Optimizer::lbfgs) return options;
  if (!options.rate) options.rate = rate_for(options);
  if (!options.batch) options.batch = BatchSize{batch_for(rows)};
  return options;
}

}  // namespace workings
