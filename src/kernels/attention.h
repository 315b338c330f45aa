#pragma once

#include "base/matrix.h"

// The softmax of attention. Its matrices have a row for each key and a column for each query, so
// that a vector holds several queries and no sum runs across it.
namespace workings::kernels {

struct Attending {
  float scale = 1;
  // The query in column q sees the keys up to `last_key` + q. The others get a weight of exactly 0.
  size_t last_key = 0;
  View scores;  // optional; receives the scaled products
};
// Turns dot products into attention weights, in place.
void softmax_columns(View products, const Attending& how);

// From ∂L/∂weights to ∂L/∂products: scale × A ⊙ (∂L/∂A − Σ A ∂L/∂A)
void softmax_columns_backward(ConstView weights, ConstView errors, float scale, View out);

}  // namespace workings::kernels
