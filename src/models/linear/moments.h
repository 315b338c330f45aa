#pragma once

#include "models/rows.h"

namespace workings {

// The rows' normalized weights, and each feature's weighted mean and variance. A model without a
// bias cannot centre its features, so then the means are 0.
struct WeightedMoments {
  WeightedMoments(const Examples& examples, const Rows& rows, const RowMath& x, bool has_bias)
      : means(x.width()), variances(x.width()) {
    for (const Row row : rows) total_weight += examples.weight(row);
    for (const Row row : rows) row_weights.push_back(examples.weight(row) / total_weight);
    for (size_t r = 0; has_bias && r < x.size(); ++r) x.add(means.data(), row_weights[r], r);
    std::vector<double> visited(x.width());
    for (size_t r = 0; r < x.size(); ++r) {
      x.for_each(r, [&](size_t k, double value) {
        variances[k] += row_weights[r] * (value - means[k]) * (value - means[k]);
        visited[k] += row_weights[r];
      });
    }
    for (size_t k = 0; k < x.width(); ++k) {
      const double square = means[k] * means[k];
      if (x.is_sparse()) variances[k] += std::max(0.0, 1 - visited[k]) * square;
      if (variances[k] < 1e-15 * square) variances[k] = 0;  // below a float's resolution
    }
  }

  double total_weight = 0;
  std::vector<double> row_weights;  // they sum to 1
  std::vector<double> means;
  std::vector<double> variances;
};

}  // namespace workings
