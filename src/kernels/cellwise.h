#pragma once

#include "base/matrix.h"
#include "base/random.h"

// Arithmetic on matrices of one shape, padding included. An output may be one of the inputs.
namespace workings::kernels {

void multiply(View values, ConstView factors);

// out = a × x + b × y
void combine(View out, float a, ConstView x, float b, ConstView y);

// Each is one padded row, with a value for each column. Centres and shifts are optional.
struct Rescaling {
  const float* centres = nullptr;
  const float* factors = nullptr;
  const float* shifts = nullptr;
};
// out = (x − centre) × factor + shift
void rescale_columns(View out, ConstView x, const Rescaling& by);

// Σ a and Σ ab down each column.
void column_moments(ConstView a, ConstView b, double* sums, double* products);

// Adds up all the rows, within a range of columns that is whole cache lines.
void sum_rows(ConstView matrix, Range cols, float* sums);

// Numbers in [0, 1), each a function of the key, its row and its column alone.
void draw_uniform(uint64_t key, size_t first_row, View out);

// out = `value` where the uniform draw is below its probability, and else 0. `probabilities` may
// have a single row, which then applies to every row.
void bernoulli_mask(View out, ConstView draws, ConstView probabilities, float value);

}  // namespace workings::kernels
