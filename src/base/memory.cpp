#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include "base/error.h"

namespace workings {
namespace {

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

double all_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

double memory_in_use() {
  double mapped = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * page_bytes();
}

}  // namespace

void require_memory(double bytes) {
  constexpr double worth_asking = 64e6;
  if (bytes < worth_asking) return;
  static const double limit = all_memory();
  const double needed = memory_in_use() + bytes;
  if (needed <= limit) return;
  throw Error(tr("this data or model needs at least {0} GB of memory, and the machine has {1} GB",
                 std::ceil(needed / 1e8) / 10, std::floor(limit / 1e8) / 10));
}

void prefer_huge_pages(void* block, size_t bytes) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (std::align(huge_page, huge_page, block, bytes) != nullptr)
    madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace workings
