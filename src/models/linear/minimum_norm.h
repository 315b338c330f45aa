#pragma once

#include "models/cholesky.h"

namespace workings {

struct MinimumNorm {
  std::vector<double> solution;
  size_t rank = 0;
};

// Returns the minimum-norm solution of the normal equations Aw = b, where A may be singular.
// `noise` has the variance of each feature's rounding error. A feature counts as linearly dependent
// on the earlier ones if that noise could account for its residual variance.
MinimumNorm solve_minimum_norm(const LowerTriangle& system, const std::vector<double>& noise);

}  // namespace workings
