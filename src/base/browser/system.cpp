// In a browser, the engine has one thread, and a memory that can only grow.
#include <malloc.h>

#include <new>

#include "base/memory.h"
#include "base/parallel.h"

namespace workings {

void with_threads(size_t, FunctionRef<void()> work) { work(); }

size_t thread_count() { return 1; }

void parallel_for(size_t parts, FunctionRef<void(size_t)> task) {
  for (size_t part = 0; part < parts; ++part) task(part);
}

double memory_limit() { return WORKINGS_MAXIMUM_MEMORY; }

void require_memory(double bytes) {
  constexpr double worth_asking = 64e6;
  if (bytes > worth_asking && bytes + mallinfo().uordblks > memory_limit()) throw std::bad_alloc();
}

void prefer_huge_pages(void*, size_t) {}

void return_free_memory() {}

}  // namespace workings
