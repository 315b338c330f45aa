#pragma once

#include <cstddef>

#include "base/function_ref.h"
#include "base/matrix.h"

namespace workings {

// Runs `work` with at most this many threads behind parallel_for; 0 means all the cores that this
// process may use.
void with_threads(size_t threads, FunctionRef<void()> work);

size_t thread_count();

// Call it before fork(). A child inherits the thread pool's records but not its threads, and would
// work alone. The pool starts again when it is next needed. It does nothing while another thread
// that has used the pool is alive. No thread may be using the pool meanwhile, or oneTBB may
// deadlock.
void stop_thread_pool();

// Calls `task` once for each part from 0 up to `parts`, and waits. A result must not depend on
// how the work is cut into parts: that is what gives the same bits on any number of threads.
void parallel_for(size_t parts, FunctionRef<void(size_t)> task);

// For tasks of uneven size: each thread takes the next one when it is free. `worker` is below
// thread_count(), and no two tasks that run at once share it. An exception ends the handing out.
void parallel_queue(size_t tasks, FunctionRef<void(size_t task, size_t worker)> work);

// The page faults of a new matrix take longer than filling it, so all the threads touch the pages
// of a large one.
Matrix large_matrix(size_t rows, size_t cols);

// The indices of shard number `part`, when `count` items are split evenly into `parts` shards.
constexpr Range shard_range(size_t count, size_t part, size_t parts) {
  const uint64_t wide = count;  // the product may not fit in a size_t of 32 bits
  return {static_cast<size_t>(wide * part / parts), static_cast<size_t>(wide * (part + 1) / parts)};
}

}  // namespace workings
