#pragma once

#include <array>

#include "base/matrix.h"
#include "kernels/histogram.h"

// Each row's gradient and hessian, for boosting. All the lists are padded to whole cache lines of
// floats, as a matrix's rows are, and the kernels read and write that padding.
namespace workings::kernels {

// The first and second derivatives of a block of rows' losses with respect to one score.
struct GradientBlock {
  static constexpr size_t max_rows = 1024;

  std::array<double, max_rows> gradients;
  std::array<double, max_rows> hessians;
};

// ln Σ exp(logit) over the classes, for up to GradientBlock::max_rows rows. `logits` has a list for
// each class. A single list is the second of two classes, and the first has the logit 0.
// `out` is for these rows alone.
void log_sum_exp(std::span<const double* const> logits, Range rows, double* out);

struct CrossEntropyRows {
  const double* logits;       // of one class
  const double* normalizers;  // from log_sum_exp
  const double* labels;
  const double* weights;
  size_t count;
};
// With p = exp(logit − normalizer), the gradient is w(p − y) and the hessian is wp(1 − p). y is 1
// for the rows of class `label`, and 0 for the others.
void cross_entropy_pairs(const CrossEntropyRows& rows, size_t label, GradientBlock& out);

struct FixedPoint {
  double per_gradient = 1;
  double per_hessian = 1;
  int64_t rows_mask = 0;

  bool operator==(const FixedPoint&) const = default;
};
struct BlockTotals {
  double absolute_gradient = 0;
  double hessian = 0;
  GradientSum sum{};
};
// Converts the first `count` pairs to fixed point, each as the sums of one row. The block's padding
// must be 0. Only `sum` and `out` are spoilt if the values overflow.
BlockTotals quantize(const GradientBlock& block, size_t count, FixedPoint units, GradientSum* out);

}  // namespace workings::kernels
