#pragma once

#include "base/matrix.h"

// Layer normalization, row by row. The padding of what it writes is 0.
namespace workings::kernels {

// The columns of `statistics`.
enum RowStatistic : size_t { row_mean, row_variance, row_inverse_deviation, row_statistics };

struct NormalizedRows {
  View statistics;
  View normalized;  // x̂ = (x − μ)/√(σ² + ε)
};

// out = γx̂ + β. `scale` has the two rows γ and β.
void layer_norm(ConstView x, ConstView scale, float epsilon, const NormalizedRows& kept, View out);

// With g = γ ⊙ ∂L/∂out:  ∂L/∂x = (g − mean(g) − x̂ × mean(gx̂))/√(σ² + ε)
void layer_norm_backward(ConstView errors, ConstView scale, const NormalizedRows& kept, View out);

}  // namespace workings::kernels
