#include "kernels/product.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/product.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/sparse_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/maths/activation-inl.h"

// A tile's sums, one row of the right operand and one left value must all fit in registers:
// 6 × 4 + 4 + 1 of 32, or 6 × 2 + 2 + 1 of 16. A narrower tile is taller, to use as many.
constexpr size_t tile_vectors = (HWY_ARCH_X86 && lanes < 16) ? 2 : 4;
constexpr size_t most_tile_rows = 8;
constexpr size_t tile_rows(size_t vectors) {
  return 2 * vectors > tile_vectors ? 6 : most_tile_rows;
}

struct Tile {
  Left left;
  const float* right;
  size_t terms;  // in each run
  const float* bias;
  float* out;
  size_t stride;  // of `right` and `out` alike
};

template <size_t rows, size_t vectors>
void multiply_tile(const Tile& tile) {
  const size_t stride = tile.stride;
  V sums[rows][vectors];
#pragma GCC unroll 8
  for (size_t v = 0; v < vectors; ++v) {
    const V start = tile.bias == nullptr ? all(0) : load(tile.bias + v * lanes);
#pragma GCC unroll 8
    for (size_t r = 0; r < rows; ++r) sums[r][v] = start;
  }
  const float* right = tile.right;
  for (size_t run = 0; run < tile.left.runs; ++run) {
    const float* left = tile.left.data + run * tile.left.run_step;
    for (size_t k = 0; k < tile.terms; ++k, left += tile.left.term_step, right += stride) {
      V across[vectors];
#pragma GCC unroll 8
      for (size_t v = 0; v < vectors; ++v) across[v] = load(right + v * lanes);
#pragma GCC unroll 8
      for (size_t r = 0; r < rows; ++r) {
        const V factor = hn::Set(floats, left[r * tile.left.row_step]);
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; ++v) sums[r][v] = hn::MulAdd(factor, across[v], sums[r][v]);
      }
    }
  }
  float* out = tile.out;
#pragma GCC unroll 8
  for (size_t r = 0; r < rows; ++r) {
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; ++v) store(sums[r][v], out + r * stride + v * lanes);
  }
}

template <size_t... shape>
constexpr auto tile_table(std::index_sequence<shape...>) {
  return std::array{
      &multiply_tile<std::min(shape / tile_vectors + 1, tile_rows(shape % tile_vectors + 1)),
                     shape % tile_vectors + 1>...};
}
constexpr auto tile_kernels = tile_table(std::make_index_sequence<most_tile_rows * tile_vectors>());

template <Activation kind>
void finish_tile(View out, const Fused& fused, Range rows, Range cols) {
  float* const kept_sums = fused.sums.data;
  float* const derivatives = fused.derivatives.data;
  const float* const factors = fused.factors.data;
  const size_t stride = out.stride();
  for (size_t r = rows.begin; r < rows.end; ++r) {
    for (size_t at = r * stride + cols.begin; at < r * stride + cols.end; at += lanes) {
      const V z = load(out.data + at);
      if (kept_sums != nullptr) store(z, kept_sums + at);
      if constexpr (kind == Activation::identity) {
        if (factors != nullptr) store(z * load(factors + at), out.data + at);
      } else {
        const Activated activated = activate(kind, z);
        store(activated.value, out.data + at);
        if (derivatives != nullptr) store(activated.derivative, derivatives + at);
      }
    }
  }
}

template <size_t... kind>
constexpr auto finish_table(std::index_sequence<kind...>) {
  return std::array{&finish_tile<static_cast<Activation>(kind)>...};
}
constexpr auto finishes = finish_table(std::make_index_sequence<names_of(Activation{}).size()>());

#if HWY_TARGET == HWY_SCALAR
constexpr size_t block = 1;
HWY_INLINE void transpose_block(const float* from, size_t, float* to, size_t) { *to = *from; }
#else
constexpr size_t block = 4;
HWY_INLINE void transpose_block(const float* from, size_t from_stride, float* to,
                                size_t to_stride) {
  const hn::Full128<float> four;
  const auto row0 = hn::Load(four, from);
  const auto row1 = hn::Load(four, from + from_stride);
  const auto row2 = hn::Load(four, from + 2 * from_stride);
  const auto row3 = hn::Load(four, from + 3 * from_stride);
  const auto left02 = hn::InterleaveLower(four, row0, row2);
  const auto left13 = hn::InterleaveLower(four, row1, row3);
  const auto right02 = hn::InterleaveUpper(four, row0, row2);
  const auto right13 = hn::InterleaveUpper(four, row1, row3);
  hn::Store(hn::InterleaveLower(four, left02, left13), four, to);
  hn::Store(hn::InterleaveUpper(four, left02, left13), four, to + to_stride);
  hn::Store(hn::InterleaveLower(four, right02, right13), four, to + 2 * to_stride);
  hn::Store(hn::InterleaveUpper(four, right02, right13), four, to + 3 * to_stride);
}
#endif

// A single row takes wider tiles, so that it still has enough independent sums.
template <size_t vectors>
void multiply_single_row(Tile tile, size_t c, size_t width) {
  const Tile first = tile;
  for (; c + vectors * lanes <= width; c += vectors * lanes) {
    tile.right = first.right + c;
    tile.bias = first.bias == nullptr ? nullptr : first.bias + c;
    tile.out = first.out + c;
    multiply_tile<1, vectors>(tile);
  }
  if constexpr (vectors > 1) multiply_single_row<vectors / 2>(first, c, width);
}

}  // namespace

void product(Left left, ConstView right, View out, const Fused& fused) {
  const bool plain = fused.activation == Activation::identity && !fused.sums && !fused.factors;
  const auto finish = finishes[static_cast<size_t>(fused.activation)];
  const size_t width = divide_up(out.cols, lanes) * lanes;
  Tile tile{left, right.data, right.rows / left.runs, fused.bias, out.data, out.stride()};
  if (out.rows == 1 || sparse::pays(left, right, out.rows)) {
    if (out.rows == 1) {
      multiply_single_row<8>(tile, 0, width);
    } else {
      sparse::product(left, right, fused.bias, out);
    }
    if (!plain) finish(out, fused, {0, out.rows}, {0, width});
    return;
  }
  // One panel of `right` serves every row while it is cached.
  for (size_t c = 0; c < width; c += tile_vectors * lanes) {
    const Range cols{c, std::min(width, c + tile_vectors * lanes)};
    const size_t tallest = tile_rows(cols.size() / lanes);
    tile.right = right.data + c;
    tile.bias = fused.bias == nullptr ? nullptr : fused.bias + c;
    for (Range rows; rows.end < out.rows;) {
      // The last two tiles share their rows evenly: a very low tile would wait for memory.
      const size_t rest = out.rows - rows.end;
      const size_t height =
          rest > tallest && rest < 2 * tallest ? rest / 2 : std::min(rest, tallest);
      rows = {rows.end, rows.end + height};
      tile.left.data = left.data + rows.begin * left.row_step;
      tile.out = out.row(rows.begin) + c;
      tile_kernels[(height - 1) * tile_vectors + cols.size() / lanes - 1](tile);
      if (!plain) finish(out, fused, rows, cols);
    }
  }
}

void activate_in_place(View out, const Fused& fused) {
  finishes[static_cast<size_t>(fused.activation)](out, fused, {0, out.rows}, {0, out.stride()});
}

void column_sums(ConstView matrix, float* sums) {
  // As a product with a row of ones, the sum runs in the same order as the weights' gradients.
  static constexpr float one = 1;
  product({&one, 0, 0}, matrix, {sums, 1, matrix.cols}, {});
}

void transpose(ConstView matrix, View out) {
  const size_t rows = matrix.rows / block * block;
  const size_t cols = matrix.cols / block * block;
  // Each pass down a band fills whole cache lines of `out`.
  for (size_t band = 0; band < rows; band += line_floats) {
    for (size_t c = 0; c < cols; c += block) {
      for (size_t r = band; r < std::min(rows, band + line_floats); r += block) {
        transpose_block(matrix.row(r) + c, matrix.stride(), out.row(c) + r, out.stride());
      }
    }
  }
  for (size_t r = 0; r < matrix.rows; ++r) {
    for (size_t c = r < rows ? cols : 0; c < matrix.cols; ++c) out(c, r) = matrix(r, c);
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(product);
void product(Left left, ConstView right, View out, const Fused& fused) {
  assert(right.cols == out.cols);
  HWY_DYNAMIC_DISPATCH(product)(left, right, out, fused);
}

HWY_EXPORT(activate_in_place);
void activate_in_place(View out, const Fused& fused) {
  HWY_DYNAMIC_DISPATCH(activate_in_place)(out, fused);
}

HWY_EXPORT(column_sums);
void column_sums(ConstView matrix, float* sums) { HWY_DYNAMIC_DISPATCH(column_sums)(matrix, sums); }

HWY_EXPORT(transpose);
void transpose(ConstView matrix, View out) { HWY_DYNAMIC_DISPATCH(transpose)(matrix, out); }

}  // namespace workings::kernels
#endif
