#pragma once

#include <cstddef>
#include <span>

// Sums in double precision. Nothing here needs alignment or padding.
namespace workings::kernels {

// Rows of weights that lie `stride` apart.
struct WeightRows {
  const double* first;
  size_t count = 1;
  size_t stride = 0;
};

// out[r] = values · weights[r]
void dots(std::span<const float> values, WeightRows weights, double* out);
void dots(std::span<const double> values, WeightRows weights, double* out);

// to += factor × values
void add_scaled(double* to, double factor, std::span<const float> values);
void add_scaled(double* to, double factor, std::span<const double> values);

}  // namespace workings::kernels
