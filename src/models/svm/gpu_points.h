#pragma once

#include "base/examples.h"
#include "kernels/gpu/gpu.h"
#include "models/svm/weighted_sums.h"

namespace workings {

// A PointSet's rows on a GPU, dense and in double precision. It is not thread-safe.
class GpuPoints {
 public:
  static constexpr size_t useful_batch = 64;

  GpuPoints(const Features& features, std::span<const Row> rows, const KernelFunction& kernel);

  // out[q][p] = K(query q, point p), and zeros up to `length`.
  void kernel_rows(const Features& from, std::span<const Row> queries, std::span<double* const> out,
                   size_t length);
  void weighted_sums(const Features& from, std::span<const Row> queries, const WeightedSums& wanted,
                     UseSums use);

 private:
  // The rows, each followed by its squared norm.
  std::vector<double> packed(const Features& from, std::span<const Row> rows) const;
  void fill_values(const Features& from, std::span<const Row> queries);

  KernelFunction kernel_;
  size_t size_;
  size_t width_;
  std::shared_ptr<gpu::Gpu> gpu_;
  gpu::Resident<double> points_;
  size_t query_capacity_ = 0;
  gpu::Resident<double> queries_;
  gpu::Resident<double> values_;
  std::vector<double> fetched_;
};

}  // namespace workings
