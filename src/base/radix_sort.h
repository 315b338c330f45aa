#pragma once

#include <span>

namespace workings {

// Sorts numbers, none of which may be NaN, in ascending order. From a few thousand values on, it is
// several times as fast as std::sort.
void radix_sort(std::span<double> values);

}  // namespace workings
