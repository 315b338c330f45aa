#include "base/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "base/cgroup.h"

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

void parallel_queue(size_t tasks, FunctionRef<void(size_t, size_t)> work) {
  std::atomic<size_t> next = 0;
  parallel_for(std::min(tasks, thread_count()), [&](size_t worker) {
    try {
      for (size_t task = next++; task < tasks; task = next++) work(task, worker);
    } catch (...) {
      next = tasks;
      throw;
    }
  });
}

void parallel_for(size_t parts, FunctionRef<void(size_t)> task) {
  if (parts == 1) return task(0);
  // A static partition sends a part to the same core each time, where its data is still cached.
  tbb::parallel_for(size_t{0}, parts, task, tbb::static_partitioner());
}

Matrix large_matrix(size_t rows, size_t cols) {
  constexpr size_t page_floats = 4096 / sizeof(float);
  constexpr size_t worth_sharing = 4096;
  const size_t pages = rows * padded(cols) / page_floats;
  if (pages < worth_sharing) return {rows, cols};
  Buffer room;
  room.reserve(rows * padded(cols));
  volatile float* const start = room.data();
  const size_t parts = thread_count();
  parallel_for(parts, [&](size_t part) {
    const Range own = shard_range(pages, part, parts);
    for (size_t page = own.begin; page < own.end; ++page) start[page * page_floats] = 0;
  });
  return {rows, cols, std::move(room)};
}

}  // namespace workings
