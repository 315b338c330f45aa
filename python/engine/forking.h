#pragma once

#include "module.h"

// Lets a forked child have threads of its own.
namespace workings::python {

// Every call that releases the GIL holds one, so that a fork leaves the thread pool alone while
// it is in use. Create and destroy it with the GIL held.
class EngineInUse {
 public:
  EngineInUse();
  ~EngineInUse();
  EngineInUse(const EngineInUse&) = delete;
  EngineInUse& operator=(const EngineInUse&) = delete;
};

void stop_threads_before_forks();

}  // namespace workings::python
