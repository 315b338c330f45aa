#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "base/native/cgroup.h"
#include "base/parallel.h"

namespace workings {
namespace {

// oneTBB 2021 heeds the affinity mask, but not a cgroup's CPU quota.
size_t usable_cores() {
  static const auto cores = static_cast<size_t>(
      std::min<double>(tbb::info::default_concurrency(), std::ceil(read_cgroup_limits().cores)));
  return cores;
}

}  // namespace

void with_threads(size_t threads, FunctionRef<void()> work) {
  const size_t cores = usable_cores();
  tbb::task_arena arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores)));
  arena.execute(work);
}

size_t thread_count() {
  return std::min<size_t>(tbb::this_task_arena::max_concurrency(), usable_cores());
}

void stop_thread_pool() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
}

void parallel_for(size_t parts, FunctionRef<void(size_t)> task) {
  if (parts == 1) return task(0);
  // A static partition sends a part to the same core each time, where its data is still cached.
  tbb::parallel_for(size_t{0}, parts, task, tbb::static_partitioner());
}

}  // namespace workings
