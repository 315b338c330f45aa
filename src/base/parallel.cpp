#include "base/parallel.h"

#include <algorithm>
#include <atomic>

namespace workings {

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
