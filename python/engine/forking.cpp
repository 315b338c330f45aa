#include "forking.h"

#include "base/parallel.h"

namespace workings::python {
namespace {

size_t running_calls = 0;  // guarded by the GIL

}  // namespace

EngineInUse::EngineInUse() { ++running_calls; }
EngineInUse::~EngineInUse() { --running_calls; }

void stop_threads_before_forks() {
  const auto stop_if_idle = [] {
    if (running_calls == 0) stop_thread_pool();
  };
  nb::module_::import_("os").attr("register_at_fork")(nb::arg("before") =
                                                          nb::cpp_function(stop_if_idle));
}

}  // namespace workings::python
