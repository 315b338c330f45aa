// A Gpu as a CUDA stream. The runtime is linked in, and finds the driver by itself.
#include <cublas_v2.h>

#include <cstring>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/native/shared_library.h"
#include "kernels/cuda/launch.h"
#include "kernels/gpu/gpu.h"

namespace workings::gpu {
namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  if (status == cudaErrorMemoryAllocation)
    throw Error(tr("the GPU has too little memory for this data or model"));
  throw Error(tr("{0} failed: {1}", "CUDA", cudaGetErrorString(status)));
}

struct Cublas {
  SharedLibrary library{"libcublas.so." + std::to_string(CUBLAS_VER_MAJOR), WORKINGS_CUBLAS_FOLDER};
  WORKINGS_IMPORT(library, create, cublasCreate_v2);
  WORKINGS_IMPORT(library, set_stream, cublasSetStream_v2);
  WORKINGS_IMPORT(library, set_workspace, cublasSetWorkspace_v2);
  WORKINGS_IMPORT(library, sgemm, cublasSgemm_v2);
  WORKINGS_IMPORT(library, dgemm, cublasDgemm_v2);
  WORKINGS_IMPORT(library, describe, cublasGetStatusString);
};

const Cublas& cublas() {
  static const Cublas loaded;
  return loaded;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw Error(tr("{0} failed: {1}", "cuBLAS", cublas().describe(status)));
}

// Setting cuBLAS up, cudaMalloc and cudaFree may wait for the whole device, which would spoil
// another thread's recording.
std::mutex whole_device;

// cudaMallocAsync needs them, and some virtual GPUs have none.
bool has_memory_pools(int device) {
  int supported = 0;
  check(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device));
  return supported != 0;
}

// Never destroyed: see open_cuda.
class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(int device) : has_pools_(has_memory_pools(device)) {
    // With its own, cuBLAS allocates nothing inside a graph.
    constexpr size_t workspace_bytes = size_t{32} << 20;
    const std::scoped_lock lock(whole_device);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(cublas().create(&blas_));
    check(cublas().set_stream(blas_, stream_));
    void* workspace = nullptr;
    check(cudaMalloc(&workspace, workspace_bytes));
    check(cudaMemsetAsync(workspace, 0, workspace_bytes, stream_));
    check(cudaMallocHost(&staging_, staging_bytes));
    check(cublas().set_workspace(blas_, workspace, workspace_bytes));
  }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    if (has_pools_) {
      check(cudaMallocAsync(&memory, bytes, stream_));
    } else {
      const std::scoped_lock lock(whole_device);
      check(cudaMalloc(&memory, bytes));
    }
    check(cudaMemsetAsync(memory, 0, bytes, stream_));
    return memory;
  }
  void release(void* memory) noexcept override {
    if (has_pools_) {
      cudaFreeAsync(memory, stream_);
    } else {
      const std::scoped_lock lock(whole_device);
      cudaStreamSynchronize(stream_);  // queued kernels may still use it
      cudaFree(memory);
    }
  }

  // A short copy waits in pinned memory for its turn, so that a step need not wait for it.
  void upload(void* to, const void* from, size_t bytes) override {
    const bool fits = staged_ + bytes <= staging_bytes;
    if (fits) from = std::memcpy(static_cast<std::byte*>(staging_) + staged_, from, bytes);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_));
    if (fits) {
      staged_ += padded(bytes);
    } else {
      wait();
    }
  }
  void download(void* to, const void* from, size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_));
    wait();
  }

  void gemm(const Gemm<float>& product) override { multiply(cublas().sgemm, product); }
  void gemm(const Gemm<double>& product) override { multiply(cublas().dgemm, product); }
  void launch(const AnyKernel& kernel) override { check(launch_on(stream_, kernel)); }

  std::function<void()> record(FunctionRef<void()> work) override {
    const std::scoped_lock lock(whole_device);
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    cudaGraph_t graph = nullptr;
    const cudaError_t ended = cudaStreamEndCapture(stream_, &graph);
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);
    if (failure) std::rethrow_exception(failure);
    check(ended);
    cudaGraphExec_t made = nullptr;
    check(cudaGraphInstantiateWithFlags(&made, graph, 0));
    return [ready = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy), stream = stream_] {
      check(cudaGraphLaunch(ready.get(), stream));
    };
  }

 private:
  static constexpr size_t staging_bytes = size_t{1} << 20;

  void wait() {
    check(cudaStreamSynchronize(stream_));
    staged_ = 0;
  }

  template <class Function, class T>
  void multiply(Function function, const Gemm<T>& p) {
    const T one = 1;
    check(function(blas_, p.transposes_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                   p.transposes_b ? CUBLAS_OP_T : CUBLAS_OP_N, p.m, p.n, p.k, &one, p.a, p.lda, p.b,
                   p.ldb, &p.beta, p.c, p.ldc));
  }

  bool has_pools_;
  cudaStream_t stream_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  void* staging_ = nullptr;
  size_t staged_ = 0;  // bytes of it
};

void require_gpu() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return;
  throw Error(
      tr("--device cuda: there is no GPU to use ({0})",
         driver == 0 ? tr("NVIDIA's driver is not installed") : Text(cudaGetErrorString(status))));
}

}  // namespace

// Setting one up takes milliseconds, so they are used again. They are kept to the end, when the
// runtime may be gone before their destructors could run.
std::shared_ptr<Gpu> open_cuda() {
  struct Pool {
    std::mutex mutex;
    std::map<int, std::vector<Gpu*>> idle;  // by device, which each thread chooses for itself
  };
  static Pool& pool = *new Pool;
  require_gpu();
  int device = 0;
  check(cudaGetDevice(&device));
  const auto give_back = [device](Gpu* gpu) {
    const std::scoped_lock lock(pool.mutex);
    pool.idle[device].push_back(gpu);
  };
  const std::scoped_lock lock(pool.mutex);
  std::vector<Gpu*>& idle = pool.idle[device];
  if (idle.empty()) return {new CudaGpu(device), give_back};
  Gpu* const gpu = idle.back();
  idle.pop_back();
  return {gpu, give_back};
}

}  // namespace workings::gpu
