#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/dot.h"

namespace workings {

// A linear system Ax = b: the lower triangle of the symmetric positive definite A, then b as one
// more row.
using LowerTriangle = std::vector<std::vector<double>>;

// Solves Lᵀx = y for a lower triangular L.
inline std::vector<double> back_substitute(const LowerTriangle& l, std::vector<double> y) {
  for (size_t i = y.size(); i-- > 0;) {
    y[i] /= l[i][i];
    kernels::add_scaled(y.data(), -y[i], std::span<const double>(l[i].data(), i));
  }
  return y;
}

// Solves Ax = b by the factorization A = LLᵀ. An unknown with 0 on the diagonal is set to 0.
inline std::vector<double> solve_by_cholesky(LowerTriangle a) {
  const size_t size = a.size() - 1;
  for (size_t i = 0; i <= size; ++i) {
    for (size_t j = 0; j < i; ++j)
      a[i][j] = (a[i][j] - kernels::dot(a[i].data(), a[j].data(), j)) / a[j][j];
    if (i == size) break;
    const double pivot =
        std::max(a[i][i] - kernels::dot(a[i].data(), a[i].data(), i), 1e-14 * a[i][i]);
    a[i][i] = a[i][i] == 0 ? HUGE_VAL : std::sqrt(pivot);
  }
  a[size].resize(size);
  return back_substitute(a, a[size]);
}

// a += factor × vvᵀ
inline void add_outer_product(LowerTriangle& a, double factor, const std::vector<double>& v) {
  for (size_t k = 0; k < v.size(); ++k) {
    if (v[k] != 0) kernels::add_scaled(a[k].data(), factor * v[k], std::span(v.data(), k + 1));
  }
}

}  // namespace workings
