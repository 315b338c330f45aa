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

template <class T>
struct ValueRows {
  const T* first;
  size_t size;  // of each row, and of each row of weights
  size_t count = 1;
  size_t stride = 0;
};

// out[v × out_stride + w] = values[v] · weights[w]
void dots(const ValueRows<float>& values, WeightRows weights, double* out, size_t out_stride = 0);
void dots(const ValueRows<double>& values, WeightRows weights, double* out, size_t out_stride = 0);

inline double dot(const double* a, const double* b, size_t size) {
  double sum = 0;
  dots(ValueRows<double>{a, size}, {b}, &sum);
  return sum;
}

// to += factor × values
void add_scaled(double* to, double factor, std::span<const float> values);
void add_scaled(double* to, double factor, std::span<const double> values);

}  // namespace workings::kernels
