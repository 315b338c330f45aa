#include "base/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/native/cgroup.h"

namespace workings {
namespace {

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

double physical_limit() {
  static const double bytes = std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes(),
                                       read_cgroup_limits().memory_bytes);
  return bytes;
}

// RLIM_INFINITY is the largest integer, so it needs no case of its own.
double soft_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return static_cast<double>(limit.rlim_cur);
}

}  // namespace

double memory_limit() {
  return std::min({physical_limit(), soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA)});
}

void require_memory(double bytes) {
  constexpr double worth_asking = 64e6;
  if (bytes < worth_asking) return;
  double mapped = 0;
  double resident = 0;
  double data = 0;
  double unused = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> unused >> unused >> unused >> data;
  for (const auto& [pages, limit] : {std::pair{mapped, soft_limit(RLIMIT_AS)},
                                     {data, soft_limit(RLIMIT_DATA)},
                                     {resident, physical_limit()}}) {
    const double needed = pages * page_bytes() + bytes;
    if (needed <= limit) continue;
    throw Error(tr("this data or model needs at least {0} GB of memory, and the limit is {1} GB",
                   std::ceil(needed / 1e8) / 10, std::floor(limit / 1e8) / 10));
  }
}

void prefer_huge_pages(void* block, size_t bytes) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (std::align(huge_page, huge_page, block, bytes) != nullptr)
    madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

void return_free_memory() { malloc_trim(0); }

void tune_allocator() {
  constexpr int megabyte = 1 << 20;
  constexpr size_t ahead = size_t{24} * megabyte;
  // By default, freed memory goes back to the system so early that the next step has to wait for
  // fresh pages.
  mallopt(M_MMAP_THRESHOLD, 4 * megabyte);
  mallopt(M_TRIM_THRESHOLD, 32 * megabyte);
  // One allocation then grows the heap far ahead of need, so that it can have huge pages. They take
  // memory only once they are used.
  mallopt(M_TOP_PAD, ahead);
  std::vector<char> first;
  first.reserve(megabyte / 4);
  prefer_huge_pages(first.data(), ahead);
}

}  // namespace workings
