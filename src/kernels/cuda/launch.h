#pragma once

#include <cuda_runtime_api.h>

#include "kernels/gpu/kernels.h"

namespace workings::gpu {

cudaError_t launch_on(cudaStream_t stream, const AnyKernel& kernel);

}  // namespace workings::gpu
