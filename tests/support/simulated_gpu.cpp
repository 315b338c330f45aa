// The real kernels and the real calls of BLAS, with plain loops in place of CUDA and cuBLAS.
#include <cstring>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "kernels/gpu/gpu.h"
#include "support/every_gpu.h"

namespace workings::test {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

class SimulatedGpu final : public gpu::Gpu {
 public:
  ~SimulatedGpu() override { EXPECT_EQ(memory_.size(), 0) << "memory outlives its GPU"; }

  void* allocate(size_t bytes) override {
    require(recording_ == nullptr, "a graph cannot allocate");
    std::vector<std::byte> block(bytes);
    std::byte* const start = block.data();
    memory_[start] = std::move(block);
    return start;
  }
  void release(void* memory) noexcept override { memory_.erase(static_cast<std::byte*>(memory)); }

  void upload(void* to, const void* from, size_t bytes) override { copy(to, from, bytes, to); }
  void download(void* to, const void* from, size_t bytes) override { copy(to, from, bytes, from); }

  void gemm(const gpu::Gemm<float>& product) override { queue_product(product); }
  void gemm(const gpu::Gemm<double>& product) override { queue_product(product); }

  // Backwards, so that a kernel cannot rely on the order.
  void launch(const gpu::AnyKernel& any) override {
    const auto run = [](const auto& kernel) {
      for (size_t i = kernel.count(); i-- > 0;) kernel(i);
    };
    queue([=] { std::visit(run, any); });
  }

  std::function<void()> record(FunctionRef<void()> work) override {
    std::vector<std::function<void()>> graph;
    recording_ = &graph;
    work();
    recording_ = nullptr;
    return [graph] {
      for (const auto& node : graph) node();
    };
  }

 private:
  void require_own(const void* first, size_t bytes) const {
    const auto* start = static_cast<const std::byte*>(first);
    auto block = memory_.upper_bound(start);
    require(block-- != memory_.begin() && start + bytes <= block->first + block->second.size(),
            "this is not the GPU's memory");
  }

  void copy(void* to, const void* from, size_t bytes, const void* on_gpu) const {
    require(recording_ == nullptr, "a graph cannot copy from or to the host");
    require_own(on_gpu, bytes);
    std::memcpy(to, from, bytes);
  }

  void queue(const std::function<void()>& work) {
    recording_ != nullptr ? recording_->push_back(work) : work();
  }

  template <class T>
  void require_matrix(const T* first, int rows, int cols, int leading, bool transposed) const {
    if (transposed) std::swap(rows, cols);
    require(rows > 0 && cols > 0 && leading >= rows, "BLAS refuses this shape");
    require_own(first, (static_cast<size_t>(cols - 1) * leading + rows) * sizeof(T));
  }

  template <class T>
  void queue_product(const gpu::Gemm<T>& p) {
    require_matrix(p.a, p.m, p.k, p.lda, p.transposes_a);
    require_matrix(p.b, p.k, p.n, p.ldb, p.transposes_b);
    require_matrix(p.c, p.m, p.n, p.ldc, false);
    queue([p] {
      for (int i = 0; i < p.m; ++i) {
        for (int j = 0; j < p.n; ++j) {
          T sum = p.beta == 0 ? 0 : p.beta * p.c[i + j * p.ldc];
          for (int l = 0; l < p.k; ++l) {
            sum += p.a[p.transposes_a ? l + i * p.lda : i + l * p.lda] *
                   p.b[p.transposes_b ? j + l * p.ldb : l + j * p.ldb];
          }
          p.c[i + j * p.ldc] = sum;
        }
      }
    });
  }

  std::map<const std::byte*, std::vector<std::byte>> memory_;
  std::vector<std::function<void()>>* recording_ = nullptr;
};

}  // namespace

void OnEveryGpu::SetUp() {
  if (GetParam() == "simulated") {
    return gpu::substitute_for_test(
        []() -> std::shared_ptr<gpu::Gpu> { return std::make_shared<SimulatedGpu>(); });
  }
  try {
    gpu::open_gpu();
  } catch (const Error& error) {
    ASSERT_EQ(std::getenv("WORKINGS_NEEDS_GPU"), nullptr) << error.what();
    GTEST_SKIP() << error.what();
  }
}

void OnEveryGpu::TearDown() { gpu::substitute_for_test(nullptr); }

}  // namespace workings::test
