#include "models/svm/gpu_points.h"

#include <algorithm>

#include "base/error.h"
#include "models/rows.h"

namespace workings {
namespace {

// Limits a block of rows, or of their kernel values, to 64 MB.
size_t block_rows_for(size_t row_length) {
  return std::clamp<size_t>((size_t{8} << 20) / row_length, 1, 4096);
}

}  // namespace

GpuPoints::GpuPoints(const Features& features, std::span<const Row> rows,
                     const KernelFunction& kernel)
    : kernel_(kernel),
      size_(rows.size()),
      width_(feature_count(features)),
      gpu_(gpu::open_gpu()),
      points_(*gpu_, size_ * (width_ + 1)) {
  if (kernel.kind == KernelKind::precomputed)
    throw Error(tr("{0} cannot go with {1}", "--device cuda", tr("a precomputed kernel")));
  const size_t block = block_rows_for(width_ + 1);
  for (size_t first = 0; first < size_; first += block) {
    points_.upload(packed(features, rows.subspan(first, std::min(block, size_ - first))),
                   first * (width_ + 1));
  }
}

std::vector<double> GpuPoints::packed(const Features& from, std::span<const Row> rows) const {
  const RowMath x(from, rows);
  std::vector<double> values(rows.size() * (width_ + 1));
  for (size_t r = 0; r < rows.size(); ++r) {
    double* row = &values[r * (width_ + 1)];
    x.add(row, 1, r);
    row[width_] = kernels::dot(row, row, width_);
  }
  return values;
}

void GpuPoints::fill_values(const Features& from, std::span<const Row> queries) {
  const size_t stride = width_ + 1;
  if (queries.size() > query_capacity_) {
    query_capacity_ = queries.size();
    queries_ = {*gpu_, query_capacity_ * stride};
    values_ = {*gpu_, query_capacity_ * size_};
  }
  if (size_ == 0) return;
  queries_.upload(packed(from, queries));
  const gpu::Cells<double> values{values_.data(), size_};
  gpu::product(*gpu_, {queries.size(), size_, width_}, {{queries_.data(), stride}},
               {{points_.data(), stride}, true}, values);
  gpu_->launch(gpu::KernelFromDots{queries.size(),
                                   size_,
                                   width_,
                                   kernel_,
                                   {queries_.data(), stride},
                                   {points_.data(), stride},
                                   values});
}

void GpuPoints::kernel_rows(const Features& from, std::span<const Row> queries,
                            std::span<double* const> out, size_t length) {
  fill_values(from, queries);
  fetched_.resize(queries.size() * size_);
  values_.download(fetched_);
  for (size_t q = 0; q < queries.size(); ++q)
    std::fill_n(std::copy_n(fetched_.data() + q * size_, size_, out[q]), length - size_, 0);
}

void GpuPoints::weighted_sums(const Features& from, std::span<const Row> queries,
                              const WeightedSums& wanted, UseSums use) {
  const kernels::WeightRows rows = wanted.weights;
  const gpu::Resident<double> weights(*gpu_, rows.count * size_);
  for (size_t w = 0; w < rows.count; ++w)
    weights.upload({rows.first + w * rows.stride, size_}, w * size_);
  const size_t per_query = wanted.per_query();
  const size_t block =
      std::min(queries.size(), block_rows_for(std::max({size_, width_ + 1, per_query})));
  const gpu::Resident<double> sums(*gpu_, block * per_query);
  for (size_t first = 0; first < queries.size(); first += block) {
    const size_t count = std::min(block, queries.size() - first);
    fill_values(from, queries.subspan(first, count));
    for (size_t s = 0; s < wanted.segments.size(); ++s) {
      const Range own = wanted.segments[s];
      if (own.size() == 0) continue;
      gpu::product<double>(
          *gpu_, {count, rows.count, own.size()}, {{values_.data() + own.begin, size_}},
          {{weights.data() + own.begin, size_}, true}, {sums.data() + s * rows.count, per_query});
    }
    fetched_.resize(count * per_query);
    sums.download(fetched_);
    use({first, first + count}, fetched_.data());
  }
}

}  // namespace workings
