#pragma once

#include "kernels/kernel_row.h"
#include "sheet/worksheet.h"

namespace workings {

// A kernel's parameters as cells of a worksheet, and its formula in terms of them.
class KernelCells {
 public:
  // Places them in `band`, and lists them in `step`.
  KernelCells(Worksheet& sheet, const KernelFunction& kernel, Band& band, Step& step);

  const Formula& gamma() const { return gamma_; }
  // The kernel value, given the dot product or the squared distance.
  Formula value(const Formula& raw) const;
  // One sentence that defines the kernel.
  Text caption() const;
  Equation equation() const;

  // A feature's term of that dot product or distance.
  Formula term(const Formula& u, const Formula& v) const {
    return kernel_.uses_distance() ? squared(u - v) : u * v;
  }
  // The sum of the terms of the features that are not shown.
  Cell other_terms(const Axis& features, const float* u, const float* v) const;

 private:
  KernelFunction kernel_;
  Formula gamma_;
  Formula coef0_;
};

}  // namespace workings
