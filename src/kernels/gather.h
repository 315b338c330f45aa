#pragma once

#include <span>

#include "base/examples.h"

namespace workings::kernels {

// Copies the listed rows into `out` as dense floats, however they are stored.
void gather(const Features& features, std::span<const Row> rows, View out);

}  // namespace workings::kernels
