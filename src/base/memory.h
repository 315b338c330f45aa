#pragma once

#include <cstddef>

namespace workings {

// In bytes: the least that the machine, the process's cgroup and its ulimit allow.
double memory_limit();

// Throws unless this much more fits in the machine, the process's cgroup and its ulimit. Linux
// would grant more than the first two hold, and kill the process once it was used.
void require_memory(double bytes);

// The same for a table. The product might not fit in a size_t of 32 bits, as a browser has.
inline void require_memory(size_t rows, size_t columns, size_t cell_bytes) {
  require_memory(static_cast<double>(rows) * static_cast<double>(columns) *
                 static_cast<double>(cell_bytes));
}

// A hint, which makes a large block much quicker to fill and to read out of order.
void prefer_huge_pages(void* block, size_t bytes);

// Gives the pages that the allocator holds, and does not use, back to the system.
void return_free_memory();

// For a program that does one job and ends: sets the allocator up to wait less for fresh pages.
void tune_allocator();

}  // namespace workings
