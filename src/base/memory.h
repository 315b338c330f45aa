#pragma once

#include <cstddef>

namespace workings {

// In bytes: the least that the machine, the process's cgroup and its ulimit allow.
double memory_limit();

// Throws unless this much more fits in the machine, the process's cgroup and its ulimit. Linux
// would grant more than the first two hold, and kill the process once it was used.
void require_memory(double bytes);

// A hint, which makes a large block much quicker to fill and to read out of order.
void prefer_huge_pages(void* block, size_t bytes);

// For a program that does one job and ends: sets the allocator up to wait less for fresh pages.
void tune_allocator();

}  // namespace workings
