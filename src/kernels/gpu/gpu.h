#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/function_ref.h"
#include "kernels/gpu/kernels.h"

namespace workings::gpu {

// C = op(A) op(B) + beta C, with matrices stored by columns, as BLAS takes it.
template <class T>
struct Gemm {
  bool transposes_a;
  bool transposes_b;
  int m;
  int n;
  int k;
  const T* a;
  int lda;
  const T* b;
  int ldb;
  T beta;
  T* c;
  int ldc;
};

// A queue of work for a GPU, for one thread at a time. The work is done in order. `download`
// waits for it, and `upload` may.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual void* allocate(size_t bytes) = 0;  // zeros
  virtual void release(void* memory) noexcept = 0;
  // The source may change as soon as this returns.
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;

  virtual void gemm(const Gemm<float>& product) = 0;
  virtual void gemm(const Gemm<double>& product) = 0;
  virtual void launch(const AnyKernel& kernel) = 0;

  // Does none of the products and kernels that `work` asks for, but gives a function that queues
  // them all at once.
  virtual std::function<void()> record(FunctionRef<void()> work) = 0;
};

// Throws if there is no usable GPU, and says why.
std::shared_ptr<Gpu> open_gpu();
std::shared_ptr<Gpu> open_cuda();
// Makes open_gpu call `open`. Null restores CUDA.
void substitute_for_test(std::shared_ptr<Gpu> (*open)());

// Memory on a GPU, which must outlive it.
template <class T>
class Resident {
 public:
  Resident() = default;
  Resident(Gpu& gpu, size_t size)
      : memory_(size == 0 ? nullptr : static_cast<T*>(gpu.allocate(size * sizeof(T))), {&gpu}) {}
  Resident(Gpu& gpu, std::span<const T> values) : Resident(gpu, values.size()) { upload(values); }

  T* data() const { return memory_.get(); }
  void upload(std::span<const T> values, size_t first = 0) const {
    if (!values.empty()) gpu().upload(data() + first, values.data(), values.size_bytes());
  }
  void download(std::span<T> values, size_t first = 0) const {
    if (!values.empty()) gpu().download(values.data(), data() + first, values.size_bytes());
  }

 private:
  struct Release {
    Gpu* owner;
    void operator()(T* memory) const { owner->release(memory); }
  };
  Gpu& gpu() const { return *memory_.get_deleter().owner; }

  std::unique_ptr<T, Release> memory_;
};

template <class T>
struct Operand {
  Cells<T> cells;
  bool transposed = false;
};

struct ProductShape {
  size_t rows;
  size_t cols;
  size_t terms;
};

// out = left · right, or with `adds` out += left · right. Read by columns, a matrix is its own
// transpose, so BLAS is asked for outᵀ = rightᵀ · leftᵀ.
template <class T>
void product(Gpu& gpu, ProductShape shape, Operand<T> left, Operand<T> right, Cells<T> out,
             bool adds = false) {
  const auto number = [](size_t size) { return static_cast<int>(size); };
  gpu.gemm(Gemm<T>{right.transposed, left.transposed, number(shape.cols), number(shape.rows),
                   number(shape.terms), right.cells.data, number(right.cells.stride),
                   left.cells.data, number(left.cells.stride), static_cast<T>(adds), out.data,
                   number(out.stride)});
}

}  // namespace workings::gpu
