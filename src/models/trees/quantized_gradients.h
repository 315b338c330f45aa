#pragma once

#include "base/function_ref.h"
#include "kernels/gradient_pairs.h"

namespace workings {

// Computes the gradients and hessians of a block of rows, with 0 in the padding. It is called on
// any thread.
using GradientSource = FunctionRef<void(Range rows, kernels::GradientBlock&)>;

// Each row's gradient and hessian in fixed point, in units small enough to keep their precision and
// large enough that no sum overflows.
class QuantizedGradients {
 public:
  static constexpr double min_hessian = 1e-3;

  explicit QuantizedGradients(size_t rows);

  void compute(GradientSource source, size_t threads);

  const kernels::GradientSum* pairs() const { return pairs_.data(); }
  kernels::GradientSum total() const { return total_; }
  const kernels::FixedPoint& units() const { return units_; }

 private:
  size_t rows_;
  std::vector<kernels::GradientSum, LineAllocator<kernels::GradientSum>> pairs_;
  std::vector<kernels::BlockTotals> blocks_;
  kernels::GradientSum total_{};
  kernels::FixedPoint units_;
};

}  // namespace workings
