#pragma once

#include <span>

#include "base/examples.h"

namespace workings::kernels {

// Copies the listed rows into `out` as dense floats, however they are stored.
void gather(const Features& features, std::span<const Row> rows, View out);

// `centre` is one padded row.
void subtract_from_rows(View rows, const float* centre);

}  // namespace workings::kernels
