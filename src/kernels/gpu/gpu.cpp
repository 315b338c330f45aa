#include "kernels/gpu/gpu.h"

namespace workings::gpu {
namespace {

std::shared_ptr<Gpu> (*substitute)() = nullptr;

}  // namespace

std::shared_ptr<Gpu> open_gpu() { return substitute != nullptr ? substitute() : open_cuda(); }

void substitute_for_test(std::shared_ptr<Gpu> (*open)()) { substitute = open; }

}  // namespace workings::gpu
