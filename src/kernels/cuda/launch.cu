#include "kernels/cuda/launch.h"

namespace workings::gpu {

template <class Kernel>
__global__ void for_each_index(const Kernel kernel, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) kernel(i);
}

template <class Kernel>
cudaError_t launch_one(cudaStream_t stream, const Kernel& kernel) {
  const size_t count = kernel.count();
  if (count == 0) return cudaSuccess;
  // Small blocks spread a short kernel over more of the GPU.
  const unsigned threads = count < 4096 ? 32 : 256;
  const auto blocks = static_cast<unsigned>(divide_up(count, threads));
  for_each_index<<<blocks, threads, 0, stream>>>(kernel, count);
  return cudaGetLastError();
}

cudaError_t launch_on(cudaStream_t stream, const AnyKernel& kernel) {
  return std::visit([&](const auto& own) { return launch_one(stream, own); }, kernel);
}

}  // namespace workings::gpu
