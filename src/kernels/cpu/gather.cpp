#include "kernels/gather.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gather.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// Shuffled rows lie far apart, so the hardware prefetcher cannot predict them.
constexpr size_t rows_ahead = 4;

HWY_INLINE void prefetch(const void* row, size_t size) {
  for (size_t at = 0; at < size; at += cache_line) {
    hwy::Prefetch(static_cast<const char*>(row) + at);
  }
}

void gather_dense(ConstView features, std::span<const Row> rows, View out) {
  for (size_t r = 0; r < rows.size(); ++r) {
    if (r + rows_ahead < rows.size()) {
      prefetch(features.row(rows[r + rows_ahead]), out.cols * sizeof(float));
    }
    const float* from = features.row(rows[r]);
    for (size_t c = 0; c < out.cols; c += lanes) store(load(from + c), out.row(r) + c);
  }
}

void gather_bytes(const ByteFeatures& features, std::span<const Row> rows, View out) {
  const hn::Rebind<uint8_t, Floats> bytes;
  const hn::Rebind<int32_t, Floats> integers;
  const uint8_t* const images = features.bytes->data();
  const float* const centres = features.centres.data();
  const float* const factors = features.factors.data();
  for (size_t r = 0; r < rows.size(); ++r) {
    if (r + rows_ahead < rows.size()) prefetch(images + rows[r + rows_ahead] * out.cols, out.cols);
    const uint8_t* from = images + rows[r] * out.cols;
    float* to = out.row(r);
    size_t c = 0;
    for (; c + lanes <= out.cols; c += lanes) {
      const V raw = hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(bytes, from + c)));
      store((raw - load(centres + c)) * load(factors + c), to + c);
    }
    for (; c < out.cols; ++c) to[c] = (static_cast<float>(from[c]) - centres[c]) * factors[c];
  }
}

void gather_sparse(const SparseRows<float>& features, std::span<const Row> rows, View out) {
  std::ranges::fill(out.storage(), 0.0F);
  for (size_t r = 0; r < rows.size(); ++r) {
    const Range entries = features.entries(rows[r]);
    for (size_t e = entries.begin; e < entries.end; ++e) {
      out(r, features.indices[e]) = features.values[e];
    }
  }
}

}  // namespace

void gather(const Features& features, std::span<const Row> rows, View out) {
  if (const auto* dense = std::get_if<Matrix>(&features)) {
    gather_dense(dense->view(), rows, out);
  } else if (const auto* images = std::get_if<ByteFeatures>(&features)) {
    gather_bytes(*images, rows, out);
  } else {
    gather_sparse(std::get<SparseRows<float>>(features), rows, out);
  }
}

void subtract_from_rows(View rows, const float* centre) {
  for (size_t r = 0; r < rows.rows; ++r) {
    for (size_t c = 0; c < rows.cols; c += lanes)
      store(load(rows.row(r) + c) - load(centre + c), rows.row(r) + c);
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(subtract_from_rows);
void subtract_from_rows(View rows, const float* centre) {
  HWY_DYNAMIC_DISPATCH(subtract_from_rows)(rows, centre);
}

HWY_EXPORT(gather);
void gather(const Features& features, std::span<const Row> rows, View out) {
  assert(out.rows == rows.size() && out.cols == feature_count(features));
  HWY_DYNAMIC_DISPATCH(gather)(features, rows, out);
}

}  // namespace workings::kernels
#endif
