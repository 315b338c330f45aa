// A product that skips the zeros of its left operand: dark pixels, one-hot categories and inactive
// ReLUs. A zero adds nothing, so while the right operand is finite each sum is the dense one,
// but for the sign of a sum that is zero. Included once per instruction set.
#if defined(WORKINGS_SPARSE_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORKINGS_SPARSE_PRODUCT_INL_H
#undef WORKINGS_SPARSE_PRODUCT_INL_H
#else
#define WORKINGS_SPARSE_PRODUCT_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/cpu/vector-inl.h"
#include "kernels/product.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE::sparse {

// Each multiplication loads its own weights, so they must lie in the L1 cache: a strip of
// this many vectors, for this many terms, is copied together and then serves every row.
constexpr size_t strip_vectors = 8;
constexpr size_t strip = strip_vectors * lanes;
constexpr size_t block_terms = 64;
constexpr size_t most_rows = 128;

// Whether skipping zeros will be faster, estimated from a sample of the left operand.
HWY_INLINE bool pays(Left left, ConstView right, size_t rows) {
  constexpr size_t samples = 128;
  constexpr size_t least_rows = 24;  // to repay the copying
  if (left.runs > 1 || rows < least_rows || right.rows < block_terms || right.cols < strip)
    return false;
  size_t nonzeros = 0;
  for (uint64_t i = 0; i < samples; ++i) {
    const size_t r = i * rows / samples;
    const size_t k = uint64_t{i * 0x9E3779B9 & UINT32_MAX} * right.rows >> 32;
    nonzeros += left.data[r * left.row_step + k * left.term_step] != 0 ? 1 : 0;
  }
  return nonzeros <= samples * 5 / 8;
}

inline constexpr hn::RebindToUnsigned<Floats> words;

// Tests the bits without the sign, so that a NaN counts as non-zero.
HWY_INLINE auto is_nonzero(const float* cells) {
  return hn::ShiftLeft<1>(hn::BitCast(words, hn::LoadU(floats, cells))) != hn::Zero(words);
}

// For each row, a bit for each term that is not zero.
HWY_INLINE void mark_terms(Left left, size_t rows, size_t terms, uint64_t* marks) {
  size_t r = 0;
  for (; left.row_step == 1 && r + lanes <= rows; r += lanes) {
    HWY_ALIGN uint32_t halves[2][lanes];
    for (size_t half = 0; half < 2; ++half) {
      auto bits = hn::Zero(words);
      for (size_t k = std::min(terms, 32 * half + 32); k-- > 32 * half;) {
        bits = bits + bits - hn::VecFromMask(words, is_nonzero(left.data + r + k * left.term_step));
      }
      hn::Store(bits, words, halves[half]);
    }
    for (size_t i = 0; i < lanes; ++i) marks[r + i] = uint64_t{halves[1][i]} << 32 | halves[0][i];
  }
  for (; r < rows; ++r) {
    const float* row = left.data + r * left.row_step;
    uint64_t bits = 0;
    size_t k = 0;
    for (; left.term_step == 1 && k + lanes <= terms; k += lanes) {
      std::array<uint8_t, 8> own;
      hn::StoreMaskBits(words, is_nonzero(row + k), own.data());
      bits |= uint64_t{own[0]} << k;
      if constexpr (lanes > 8) bits |= uint64_t{own[1]} << (k + 8);
    }
    for (; k < terms; ++k) bits |= uint64_t{row[k * left.term_step] != 0} << k;
    marks[r] = bits;
  }
}

struct Block {
  Left left;
  const uint64_t* marks;
  ConstView right;     // of at most block_terms rows
  const float* start;  // of the sums, if not 0
  size_t start_stride;
  View out;
};

template <size_t vectors>
void add_strips(const Block block, size_t c) {
  constexpr size_t width = vectors * lanes;
  for (; c + width <= divide_up(block.out.cols, lanes) * lanes; c += width) {
    HWY_ALIGN float packed[block_terms * width];
    for (size_t k = 0; k < block.right.rows; ++k) {
      for (size_t v = 0; v < width; v += lanes)
        store(load(block.right.row(k) + c + v), packed + k * width + v);
    }
    for (size_t r = 0; r < block.out.rows; ++r) {
      V sums[vectors];
#pragma GCC unroll 8
      for (size_t v = 0; v < vectors; ++v)
        sums[v] = block.start == nullptr
                      ? all(0)
                      : load(block.start + r * block.start_stride + c + v * lanes);
      const float* row = block.left.data + r * block.left.row_step;
      for (uint64_t bits = block.marks[r]; bits != 0; bits &= bits - 1) {
        const size_t k = std::countr_zero(bits);
        const V factor = hn::Set(floats, row[k * block.left.term_step]);
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; ++v)
          sums[v] = hn::MulAdd(factor, load(packed + k * width + v * lanes), sums[v]);
      }
#pragma GCC unroll 8
      for (size_t v = 0; v < vectors; ++v) store(sums[v], block.out.row(r) + c + v * lanes);
    }
  }
  if constexpr (vectors > 1) add_strips<vectors / 2>(block, c);
}

// out = left · right + bias
HWY_INLINE void product(Left left, ConstView right, const float* bias, View out) {
  std::array<uint64_t, most_rows> marks;
  const size_t parts = divide_up(out.rows, most_rows);
  for (size_t part = 0; part < parts; ++part) {
    const Range rows{out.rows * part / parts, out.rows * (part + 1) / parts};
    for (size_t k = 0; k < right.rows; k += block_terms) {
      Block block{left,
                  marks.data(),
                  right.slice({k, std::min(right.rows, k + block_terms)}),
                  k == 0 ? bias : out.row(rows.begin),
                  k == 0 ? 0 : out.stride(),
                  out.slice(rows)};
      block.left.data += rows.begin * left.row_step + k * left.term_step;
      mark_terms(block.left, rows.size(), block.right.rows, marks.data());
      add_strips<strip_vectors>(block, 0);
    }
  }
}

}  // namespace workings::kernels::HWY_NAMESPACE::sparse
HWY_AFTER_NAMESPACE();

#endif
