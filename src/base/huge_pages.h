#pragma once

#include <sys/mman.h>

#include <memory>
#include <span>

namespace workings {

// A hint for memory that is about to be filled: one fault then brings 2 MB instead of 4 kB.
inline void prefer_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef MADV_HUGEPAGE
  constexpr size_t huge_page = size_t{2} << 20;
  void* start = memory.data();
  size_t size = memory.size();
  if (std::align(huge_page, huge_page, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
#endif
}

}  // namespace workings
