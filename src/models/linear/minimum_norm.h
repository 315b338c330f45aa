#pragma once

#include "models/cholesky.h"

namespace workings {

struct MinimumNorm {
  std::vector<double> solution;
  size_t rank = 0;
};

// Solves the normal equations Aw = b, where A may be singular. Of all the solutions it gives the
// shortest. A feature counts as a combination of those before it if they leave no more of its
// variance than noise of these variances in each feature would.
MinimumNorm solve_minimum_norm(const LowerTriangle& system, const std::vector<double>& noise);

}  // namespace workings
