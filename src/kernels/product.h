#pragma once

#include "base/matrix.h"
#include "kernels/activation.h"

// Matrix products. Each cell is summed in the order of its terms, whatever the shape of the
// matrices, so a row gets the same bits alone, in a batch, and on any thread.
namespace workings::kernels {

// A product's left operand: cell (r, k) is data[r * row_step + k * term_step].
struct Left {
  const float* data;
  size_t row_step;
  size_t term_step;
  // The terms may lie in several runs of equal length, as the lines of an image's patch do.
  size_t runs = 1;
  size_t run_step = 0;
};

inline Left as_is(ConstView matrix) { return {matrix.data, matrix.stride(), 1}; }
inline Left transposed(ConstView matrix, size_t first_col = 0) {
  return {matrix.data + first_col, 1, matrix.stride()};
}

// What is done to each tile of a product while it is in the L1 cache. All are optional.
struct Fused {
  const float* bias = nullptr;  // one padded row, added to every row
  View sums;                    // receives the pre-activation: the product plus the bias
  Activation activation = Activation::identity;
  View derivatives;   // receives the activation's derivative, unless it is the identity
  ConstView factors;  // multiplies cell by cell, in place of an activation
};

// out = left · right
void product(Left left, ConstView right, View out, const Fused& fused = {});

// Applies `fused`, without its bias, to the values that are already in `out`.
void activate_in_place(View out, const Fused& fused);

// `sums` is one padded row.
void column_sums(ConstView matrix, float* sums);

// Leaves the padding of `out` as it is.
void transpose(ConstView matrix, View out);

}  // namespace workings::kernels
