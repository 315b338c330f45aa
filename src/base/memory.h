#pragma once

#include <cstddef>

namespace workings {

// Throws unless this much more fits in the machine, or in its container. Linux would grant the
// memory anyway, and kill the process once it was used.
void require_memory(double bytes);

// A hint, which makes a large block much quicker to fill and to read out of order.
void prefer_huge_pages(void* block, size_t bytes);

}  // namespace workings
