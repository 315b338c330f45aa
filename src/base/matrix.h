#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "base/memory.h"

namespace workings {

// Every row of a matrix starts on a cache line and is padded to whole lines, so that a kernel
// works in whole vectors and two threads never share a line.
inline constexpr size_t cache_line = 64;
inline constexpr size_t line_floats = cache_line / sizeof(float);

constexpr size_t divide_up(size_t count, size_t size) { return (count + size - 1) / size; }
constexpr size_t padded(size_t cols) { return divide_up(cols, line_floats) * line_floats; }

template <class T>
struct LineAllocator {
  using value_type = T;

  LineAllocator() = default;
  template <class Other>
  LineAllocator(const LineAllocator<Other>&) {}
  T* allocate(size_t count) {
    require_memory(static_cast<double>(count) * sizeof(T));
    void* block = ::operator new(count * sizeof(T), std::align_val_t{cache_line});
    prefer_huge_pages(block, count * sizeof(T));
    return static_cast<T*>(block);
  }
  void deallocate(T* memory, size_t) { ::operator delete(memory, std::align_val_t{cache_line}); }
  bool operator==(const LineAllocator&) const = default;
};

using Buffer = std::vector<float, LineAllocator<float>>;

// The indices from `begin` up to, but without, `end`.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

// Borrowed rows. The padding after `cols` belongs to the view: kernels read and write it.
// A default view is null. Pass one for an optional output that is not wanted.
template <class T>
struct BasicView {
  T* data = nullptr;
  size_t rows = 0;
  size_t cols = 0;

  size_t stride() const { return padded(cols); }
  T* row(size_t r) const { return data + r * stride(); }
  T& operator()(size_t r, size_t c) const {
    assert(r < rows && c < cols);
    return row(r)[c];
  }
  BasicView slice(Range range) const {
    if (data == nullptr) return {};
    assert(range.end <= rows);
    return {row(range.begin), range.size(), cols};
  }
  std::span<T> storage() const { return {data, rows * stride()}; }
  explicit operator bool() const { return data != nullptr; }
  operator BasicView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols};
  }
};

using View = BasicView<float>;
using ConstView = BasicView<const float>;

// Owns its rows, which start as zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t cols) : values_(size_for(rows, cols)), rows_(rows), cols_(cols) {}
  // Uses the capacity that the empty buffer `room` has reserved.
  Matrix(size_t rows, size_t cols, Buffer room)
      : values_(std::move(room)), rows_(rows), cols_(cols) {
    values_.resize(size_for(rows, cols));
  }

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  View view() { return {values_.data(), rows_, cols_}; }
  ConstView view() const { return {values_.data(), rows_, cols_}; }
  float& operator()(size_t r, size_t c) { return view()(r, c); }
  float operator()(size_t r, size_t c) const { return view()(r, c); }

 private:
  // With a size_t of 32 bits, the product could overflow.
  static size_t size_for(size_t rows, size_t cols) {
    if (uint64_t{rows} * padded(cols) >= SIZE_MAX) throw std::bad_alloc();
    return rows * padded(cols);
  }

  Buffer values_;
  size_t rows_ = 0;
  size_t cols_ = 0;
};

}  // namespace workings
