#pragma once

#include "base/function_ref.h"
#include "base/progress.h"
#include "module.h"

namespace workings::python {

// Runs `work` without the GIL on at most `threads`, or all for 0. Meanwhile it lets Python handle
// signals, and tells `bar`, unless that is None, what the listener has heard. If either raises, so
// does the listener.
void wait_for(size_t threads, nb::handle bar, FunctionRef<void(const ProgressListener&)> work);

}  // namespace workings::python
