#include "waiting.h"

#include <atomic>
#include <future>

#include "base/parallel.h"
#include "forking.h"

namespace workings::python {

// Only the main thread may handle a signal, and the listener is called on any. So the work gets a
// thread of its own, and the caller's only watches.
void wait_for(size_t threads, nb::handle bar, FunctionRef<void(const ProgressListener&)> work) {
  struct Cancelled {};
  const EngineInUse in_use;
  std::atomic<bool> cancelled = false;
  std::atomic<double> fraction = 0;
  const ProgressListener listener = [&](const Progress& progress) {
    fraction.store(progress.fraction, std::memory_order_relaxed);
    if (cancelled) throw Cancelled();
  };
  auto result =
      std::async(std::launch::async, [&] { with_threads(threads, [&] { work(listener); }); });
  const auto is_done = [&] {
    const nb::gil_scoped_release release;
    return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    while (!is_done()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!bar.is_none()) bar(fraction.load());
    }
  } catch (...) {
    cancelled = true;
    const nb::gil_scoped_release release;
    result.wait();
    throw;
  }
  result.get();
}

}  // namespace workings::python
