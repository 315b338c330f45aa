#pragma once

#include <optional>

#include "kernels/device.h"
#include "kernels/kernel_row.h"
#include "models/rows.h"
#include "models/svm/weighted_sums.h"

namespace workings {

class GpuPoints;

// Whether kernel values in float would blur a sum with coefficients this large, beyond `tolerance`.
// Kernels of the dot product have no bound, so they are always double.
bool needs_double(const KernelFunction& kernel, double largest_coefficient, double tolerance);

// Some rows, packed so that other rows can be compared with all of them at once. A value does not
// depend on which other rows are asked about with it. Borrows the features if they are sparse.
class PointSet {
 public:
  // On a GPU, it is always in double.
  PointSet(const Features& features, std::span<const Row> rows, const KernelFunction& kernel,
           bool in_double, Device device = Device::cpu)
      : PointSet(features, rows, kernel, in_double, device, nullptr) {}

  // Some of the same rows. It gives the same values (on a GPU, to rounding), so cached ones stay
  // good.
  PointSet subset(const Features& features, std::span<const Row> rows) const {
    return {features, rows, kernel_, in_double_, gpu_ ? Device::cuda : Device::cpu, &centre_};
  }

  // How much more a squared distance may be off than its own terms explain, as a multiple of a
  // float's rounding: wide points have theirs from a matrix product.
  static double distance_reach(const KernelFunction& kernel, size_t features);

  bool in_double() const { return in_double_; }
  // Of a row of kernel values, with its padding.
  size_t length() const { return panel_count() * kernels::Panels::width; }
  // How many queries it takes at once to use the processor well.
  size_t useful_batch() const;

  // out[q][p] = K(query q, point p). `Value` is double if in_double(), and else float.
  template <class Value>
  void compare(const Features& from, std::span<const Row> queries, std::span<Value* const> out,
               bool threaded = false) const;

  // Calls `use` for blocks of the queries, on any thread.
  void for_sums(const Features& from, std::span<const Row> queries, const WeightedSums& wanted,
                bool threaded, UseSums use) const;

 private:
  PointSet(const Features& features, std::span<const Row> rows, const KernelFunction& kernel,
           bool in_double, Device device, const Buffer* centre);
  size_t panel_count() const { return divide_up(size_, kernels::Panels::width); }
  void choose_centre(const Features& features, std::span<const Row> rows);
  void pack_dense(const Features& features, std::span<const Row> rows);
  void compare_by_product(ConstView queries, Range panels, std::span<float* const> out) const;
  template <class Value>
  void compare_dense(ConstView queries, Range panels, std::span<Value* const> out) const;
  template <class Value>
  void compare_sparse(const RowMath& queries, Range panels, std::span<Value* const> out) const;

  template <class Value>
  void sum_blocks(const Features& from, std::span<const Row> queries, Range mine,
                  const WeightedSums& wanted, UseSums use) const;

  KernelFunction kernel_;
  bool in_double_;
  size_t size_;
  size_t work_per_point_;

  kernels::Panels panels_;
  Buffer centre_;  // not empty if distances come from a matrix product
  Buffer norms_;

  std::optional<RowMath> sparse_;
  std::vector<double> sparse_norms_;
  std::vector<size_t> serials_;  // of a precomputed kernel's points

  std::shared_ptr<GpuPoints> gpu_;
};

// K(row, row) for each row.
std::vector<double> kernel_diagonal(const Features& features, std::span<const Row> rows,
                                    const KernelFunction& kernel);

}  // namespace workings
