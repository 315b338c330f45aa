#pragma once

#include <cmath>

#include "kernels/gpu/scalar.h"
#include "kernels/loss.h"

namespace workings::kernels {

// A loss at one row, and its first two derivatives with respect to the model's output.
struct LossAt {
  double value;
  double gradient;
  double hessian;  // 1 where the true one is 0 or undefined
};

// F is the model's output, and y the target. The Poisson and gamma losses are half their deviances,
// for the mean μ = exp(F).
WORKINGS_ON_GPU inline LossAt regression_loss(LossFunction loss, double f, double y) {
  switch (loss.kind) {
    case Loss::absolute: return {fabs(f - y), f > y ? 1.0 : -1.0, 1};
    case Loss::quantile: {
      const double gradient = f > y ? 1 - loss.quantile : -loss.quantile;
      return {gradient * (f - y), gradient, 1};
    }
    case Loss::poisson: {
      const double mean = exp(f);
      return {mean - y + (y > 0 ? y * (log(y) - f) : 0), mean - y, mean};
    }
    case Loss::gamma: {
      const double ratio = y * exp(-f);
      return {ratio - 1 - (log(y) - f), 1 - ratio, ratio};
    }
    default: return {(f - y) * (f - y) / 2, f - y, 1};
  }
}

}  // namespace workings::kernels
