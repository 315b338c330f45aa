#pragma once

#include <optional>

#include "kernels/device.h"
#include "kernels/kernel_row.h"
#include "models/rows.h"
#include "models/svm/weighted_sums.h"

namespace workings {

class GpuPoints;

// Whether rounding kernel values to float could change Σ coefficient × K by more than `tolerance`.
// Dot-product kernels are unbounded, so they always need double.
bool needs_double(const KernelFunction& kernel, double largest_coefficient, double tolerance);

// Points packed for computing rows of the kernel matrix. A kernel value does not depend on the
// other queries in its batch. Sparse features are borrowed, not copied.
class PointSet {
 public:
  // A GPU always computes in double.
  PointSet(const Features& features, std::span<const Row> rows, const KernelFunction& kernel,
           bool in_double, Device device = Device::cpu)
      : PointSet(features, rows, kernel, in_double, device, nullptr) {}

  // A subset of the points. Its kernel values are the same (on a GPU, up to rounding), so cached
  // rows stay valid.
  PointSet subset(const Features& features, std::span<const Row> rows) const {
    return {features, rows, kernel_, in_double_, gpu_ ? Device::cuda : Device::cpu, &centre_};
  }

  // The extra error of a squared distance that comes from a matrix product, as a multiple of a
  // float's rounding error. The worksheet's checker allows for it.
  static double distance_reach(const KernelFunction& kernel, size_t features);

  bool in_double() const { return in_double_; }
  // The length of a kernel row, with its padding.
  size_t length() const { return panel_count() * kernels::Panels::width; }
  // About how many multiplications a kernel row takes.
  size_t work_per_row() const { return size_ * work_per_point_; }
  bool has_cheap_rows() const { return !gpu_ && !in_double_ && work_per_point_ <= 100; }
  // How many queries to compute at once for full speed.
  size_t useful_batch() const;

  // out[q][p] = K(query q, point p). `Value` is double if in_double(), and else float.
  template <class Value>
  void kernel_rows(const Features& from, std::span<const Row> queries, std::span<Value* const> out,
                   bool threaded = false) const;

  // Computes the weighted sums of kernel values, and calls `use` for each block of queries, on any
  // thread.
  void weighted_sums(const Features& from, std::span<const Row> queries, const WeightedSums& wanted,
                     bool threaded, UseSums use) const;

 private:
  PointSet(const Features& features, std::span<const Row> rows, const KernelFunction& kernel,
           bool in_double, Device device, const Buffer* centre);
  size_t panel_count() const { return divide_up(size_, kernels::Panels::width); }
  void choose_centre(const Features& features, std::span<const Row> rows);
  void pack_dense(const Features& features, std::span<const Row> rows);
  void rows_by_product(ConstView queries, Range panels, std::span<float* const> out) const;
  template <class Value>
  void dense_rows(ConstView queries, Range panels, std::span<Value* const> out) const;
  template <class Value>
  void sparse_rows(const RowMath& queries, Range panels, std::span<Value* const> out) const;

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
