#include "models/svm/point_set.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/flush_denormals.h"
#include "base/parallel.h"
#include "base/split.h"
#include "kernels/gather.h"
#include "kernels/product.h"
#include "kernels/target.h"
#include "models/svm/gpu_points.h"

namespace workings {
namespace {

constexpr size_t panel_width = kernels::Panels::width;
constexpr size_t min_product_features = 32;
constexpr size_t many_features = 200;
// The rounding error of ‖u‖² + ‖v‖² − 2u·v grows with the norms, and γ magnifies it. So distances
// come from a matrix product only while γ‖u‖² is at most this.
constexpr double max_product_exponent = 200;
constexpr size_t min_thread_work = 400'000;  // multiplications
// A matrix product is so fast that, below this, fetching its rows from another core takes longer.
constexpr size_t min_thread_product_work = 1'200'000;
constexpr size_t cached_floats = 8192;
constexpr size_t floats_in_l2_cache = 250'000;

double squared_norm(const RowMath& rows, size_t row) {
  double sum = 0;
  rows.for_each(row, [&](size_t, double value) { sum += value * value; });
  return sum;
}

double feature_of(const RowMath& rows, size_t row, size_t wanted) {
  double found = 0;
  rows.for_each(row,
                [&](size_t feature, double value) { found = feature == wanted ? value : found; });
  return found;
}

// With a precomputed kernel, feature 0 is the row's serial number, as in LIBSVM.
size_t serial_of(const RowMath& rows, size_t row) {
  return static_cast<size_t>(std::clamp(feature_of(rows, row, 0), 0.0, 1e18));
}

// Summed in the same order as the matrix product, so that a point's distance to itself is exactly
// 0.
Matrix row_norms(ConstView rows) {
  Matrix transposed(rows.cols, rows.rows);
  kernels::transpose(rows, transposed.view());
  Matrix norms(1, rows.rows);
  kernels::squared_norms(transposed.view(), norms.view().data);
  return norms;
}

}  // namespace

bool needs_double(const KernelFunction& kernel, double largest_coefficient, double tolerance) {
  constexpr double float_error = 1e-6;
  return !kernel.uses_distance() || largest_coefficient * float_error > tolerance;
}

PointSet::PointSet(const Features& features, std::span<const Row> rows,
                   const KernelFunction& kernel, bool in_double, Device device,
                   const Buffer* centre)
    : kernel_(kernel),
      in_double_(in_double || device == Device::cuda),
      size_(rows.size()),
      work_per_point_(feature_count(features) + 16) {
  if (device == Device::cuda) {
    gpu_ = std::make_shared<GpuPoints>(features, rows, kernel);
  } else if (kernel.kind == KernelKind::precomputed) {
    for (const Row row : rows) serials_.push_back(serial_of({features, {&row, 1}}, 0));
    work_per_point_ = 16;
  } else if (const SparseRows<float>* sparse = truly_sparse(features)) {
    sparse_.emplace(features, rows);
    for (size_t p = 0; p < size_; ++p) sparse_norms_.push_back(squared_norm(*sparse_, p));
    work_per_point_ = 16 * (1 + sparse->values.size() / std::max<size_t>(1, sparse->rows()));
  } else {
    if (centre != nullptr) {
      centre_ = *centre;
    } else {
      choose_centre(features, rows);
    }
    pack_dense(features, rows);
  }
}

void PointSet::choose_centre(const Features& features, std::span<const Row> rows) {
  const size_t width = feature_count(features);
  if (in_double_ || kernel_.kind != KernelKind::rbf || width < min_product_features || rows.empty())
    return;
  const Rows sample = spaced_rows({rows.begin(), rows.end()}, panel_width);
  Matrix sampled(sample.size(), width);
  kernels::gather(features, sample, sampled.view());
  centre_.resize(padded(width));
  kernels::column_sums(sampled.view(), centre_.data());
  for (float& sum : centre_) sum /= static_cast<float>(sample.size());
}

void PointSet::pack_dense(const Features& features, std::span<const Row> rows) {
  panels_ = {features, rows, centre_};
  if (centre_.empty()) return;
  norms_.resize(length());
  for (size_t p = 0; p < panel_count(); ++p)
    kernels::squared_norms(panels_[p], &norms_[p * panel_width]);
  const auto is_safe = [&](float norm) { return kernel_.gamma * norm <= max_product_exponent; };
  if (std::ranges::all_of(norms_, is_safe)) return;
  centre_.clear();
  panels_ = {};
  pack_dense(features, rows);
}

double PointSet::distance_reach(const KernelFunction& kernel, size_t features) {
  const bool by_product = kernel.kind == KernelKind::rbf && features >= min_product_features;
  return by_product && kernel.gamma > 0 ? 2 * max_product_exponent / kernel.gamma : 0;
}

size_t PointSet::useful_batch() const {
  if (gpu_) return GpuPoints::useful_batch;
  if (panels_.features() < min_product_features) return 1;
  // A batch prefetches rows that may go unused, but a small one is memory-bound unless the
  // points fit in the cache, above all with 512-bit vectors.
  static const bool is_wide = kernels::has_512_bit_vectors();
  if (panels_.features() * size_ <= floats_in_l2_cache) return 4;
  if (!is_wide) return 6;
  return panels_.features() < many_features ? 12 : 18;
}

void PointSet::rows_by_product(ConstView queries, Range panels, std::span<float* const> out) const {
  const Matrix query_norms = row_norms(queries);
  Matrix dots(queries.rows, panel_width);
  for (size_t p = panels.begin; p < panels.end; ++p) {
    kernels::product(kernels::as_is(queries), panels_[p], dots.view());
    for (size_t q = 0; q < queries.rows; ++q) {
      kernels::rbf_from_dots(kernel_.gamma, query_norms(0, q), &norms_[p * panel_width],
                             dots.view().row(q), out[q] + p * panel_width);
    }
  }
}

template <class Value>
void PointSet::dense_rows(ConstView queries, Range panels, std::span<Value* const> out) const {
  if constexpr (std::is_same_v<Value, float>) {
    if (!centre_.empty()) return rows_by_product(queries, panels, out);
  }
  // Each run of panels is used for every query while it is in the cache.
  const size_t run = divide_up(cached_floats, queries.cols * panel_width);
  for (size_t p = panels.begin; p < panels.end; p += run) {
    for (size_t q = 0; q < queries.rows; ++q) {
      kernels::kernel_row(kernel_, panels_, {p, std::min(p + run, panels.end)}, queries.row(q),
                          out[q]);
    }
  }
}

template <class Value>
void PointSet::sparse_rows(const RowMath& queries, Range panels,
                           std::span<Value* const> out) const {
  // The query as a dense vector. Only its non-zeros are reset afterwards, because clearing a
  // million features for each query would dominate the time.
  thread_local std::vector<double> dense_query;
  dense_query.resize(std::max(dense_query.size(), queries.width()));
  for (size_t q = 0; q < queries.size(); ++q) {
    queries.for_each(q, [&](size_t feature, float value) { dense_query[feature] = value; });
    const double norm = squared_norm(queries, q);
    const auto raw = [&](size_t p) {
      if (!sparse_) return serials_[p] < queries.width() ? dense_query[serials_[p]] : 0;
      const double dot = sparse_->dot(p, dense_query.data());
      return kernel_.uses_distance() ? std::max(0.0, norm + sparse_norms_[p] - 2 * dot) : dot;
    };
    for (size_t first = panels.begin * panel_width; first < panels.end * panel_width;
         first += panel_width) {
      std::array<double, panel_width> values{};
      for (size_t p = first; p < std::min(size_, first + panel_width); ++p)
        values[p - first] = raw(p);
      kernels::apply_kernel(kernel_, values.data());
      std::ranges::copy(values, out[q] + first);
    }
    queries.for_each(q, [&](size_t feature, float) { dense_query[feature] = 0; });
  }
}

template <class Value>
void PointSet::kernel_rows(const Features& from, std::span<const Row> queries,
                           std::span<Value* const> out, bool threaded) const {
  assert(in_double_ == (std::is_same_v<Value, double>));
  if constexpr (std::is_same_v<Value, double>) {
    if (gpu_) return gpu_->kernel_rows(from, queries, out, length());
  }
  const bool dense = panels_.count() > 0;
  Matrix gathered(dense ? queries.size() : 0, feature_count(from));
  std::optional<RowMath> rows;
  if (dense) {
    kernels::gather(from, queries, gathered.view());
    if (!centre_.empty()) kernels::subtract_from_rows(gathered.view(), centre_.data());
  } else {
    rows.emplace(from, queries);
  }
  const size_t work = queries.size() * work_per_row();
  const size_t least = centre_.empty() ? min_thread_work : min_thread_product_work;
  const size_t parts = threaded ? std::clamp<size_t>(work / least, 1, thread_count()) : 1;
  parallel_for(parts, [&](size_t part) {
    const FlushDenormals flush;
    const Range panels = shard_range(panel_count(), part, parts);
    dense ? dense_rows(gathered.view(), panels, out) : sparse_rows(*rows, panels, out);
  });
}

template <class Value>
void PointSet::sum_blocks(const Features& from, std::span<const Row> queries, Range mine,
                          const WeightedSums& wanted, UseSums use) const {
  const size_t block = std::min(mine.size(), panels_.features() >= many_features ? size_t{96} : 24);
  std::vector<Value, LineAllocator<Value>> values(block * length());
  std::vector<Value*> out(block);
  for (size_t q = 0; q < block; ++q) out[q] = values.data() + q * length();
  std::vector<double> sums(block * wanted.per_query());
  const auto [weights, weight_rows, weight_stride] = wanted.weights;
  for (size_t first = mine.begin; first < mine.end; first += block) {
    const size_t count = std::min(block, mine.end - first);
    kernel_rows<Value>(from, queries.subspan(first, count), {out.data(), count});
    // Segment by segment, so that a segment's weights stay in the cache for the whole block.
    for (size_t s = 0; s < wanted.segments.size(); ++s) {
      const Range own = wanted.segments[s];
      kernels::dots(kernels::ValueRows<Value>{out[0] + own.begin, own.size(), count, length()},
                    {weights + own.begin, weight_rows, weight_stride}, &sums[s * weight_rows],
                    wanted.per_query());
    }
    use({first, first + count}, sums.data());
  }
}

void PointSet::weighted_sums(const Features& from, std::span<const Row> queries,
                             const WeightedSums& wanted, bool threaded, UseSums use) const {
  if (gpu_) return gpu_->weighted_sums(from, queries, wanted, use);
  const size_t work = queries.size() * work_per_row();
  const size_t parts =
      threaded ? std::clamp<size_t>(work / (8 * min_thread_work), 1, thread_count()) : 1;
  parallel_for(parts, [&](size_t part) {
    const Range mine = shard_range(queries.size(), part, parts);
    in_double_ ? sum_blocks<double>(from, queries, mine, wanted, use)
               : sum_blocks<float>(from, queries, mine, wanted, use);
  });
}

template void PointSet::kernel_rows(const Features&, std::span<const Row>, std::span<float* const>,
                                    bool) const;
template void PointSet::kernel_rows(const Features&, std::span<const Row>, std::span<double* const>,
                                    bool) const;

std::vector<double> kernel_diagonal(const Features& features, std::span<const Row> rows,
                                    const KernelFunction& kernel) {
  std::vector<double> diagonal(divide_up(rows.size(), panel_width) * panel_width, 1);
  for (size_t first = 0; first < rows.size() && !kernel.uses_distance(); first += panel_width) {
    const RowMath block(features, rows.subspan(first, std::min(panel_width, rows.size() - first)));
    for (size_t r = 0; r < block.size(); ++r) {
      diagonal[first + r] = kernel.kind == KernelKind::precomputed
                                ? feature_of(block, r, serial_of(block, r))
                                : squared_norm(block, r);
    }
    kernels::apply_kernel(kernel, &diagonal[first]);
  }
  diagonal.resize(rows.size());
  return diagonal;
}

}  // namespace workings
