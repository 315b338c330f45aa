#pragma once

#include "base/matrix.h"
#include "base/random.h"

// Arithmetic on matrices of one shape, padding included. An output may be one of the inputs.
namespace workings::kernels {

void multiply(View values, ConstView factors);

// out = a × x + b × y
void combine(View out, float a, ConstView x, float b, ConstView y);

// Padded rows. Centres and shifts are optional.
struct Rescaling {
  const float* centres = nullptr;
  const float* factors = nullptr;
  const float* shifts = nullptr;
};
// out = (x − centre) × factor + shift
void rescale_columns(View out, ConstView x, const Rescaling& by);

// Σ a and Σ ab down each column.
void column_moments(ConstView a, ConstView b, double* sums, double* products);

// For whole cache lines of columns.
void sum_rows(ConstView matrix, Range cols, float* sums);

// Numbers in [0, 1), each a function of the key, its row and its column alone.
void draw_uniform(uint64_t key, size_t first_row, View out);

// `mark` where the draw is below its chance, and else 0. One row of chances may serve all.
void mark_below(View out, ConstView draws, ConstView chances, float mark);

}  // namespace workings::kernels
