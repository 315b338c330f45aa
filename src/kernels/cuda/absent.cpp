// In place of the rest of this folder, where there is no CUDA toolkit.
#include "base/error.h"
#include "kernels/gpu/gpu.h"

namespace workings::gpu {

std::shared_ptr<Gpu> open_cuda() {
  throw Error(tr("--device cuda: this build has no CUDA; build it again with nvcc on the path"));
}

}  // namespace workings::gpu
