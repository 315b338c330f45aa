#pragma once

#include "kernels/kernel_row.h"
#include "sheet/worksheet.h"

namespace workings {

// A kernel's settings, as cells of a sheet.
class KernelCells {
 public:
  // Places them in `band`, and lists them in `step`.
  KernelCells(Worksheet& sheet, const KernelFunction& kernel, Band& band, Step& step);

  const Formula& gamma() const { return gamma_; }
  // From a dot product, or a squared distance.
  Formula value(const Formula& raw) const;
  // One sentence that defines it.
  Text caption() const;

  // A feature's term of that dot product or distance.
  Formula term(const Formula& u, const Formula& v) const {
    return kernel_.uses_distance() ? squared(u - v) : u * v;
  }
  // The terms of the features that a window leaves out.
  Cell other_terms(const Axis& features, const float* u, const float* v) const;

 private:
  KernelFunction kernel_;
  Formula gamma_;
  Formula coef0_;
};

}  // namespace workings
