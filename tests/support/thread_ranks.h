#pragma once

#include "base/communicator.h"
#include "base/function_ref.h"

namespace workings::test {

// Calls `work` on a thread for each rank, and passes on the first failure.
void on_ranks(size_t count, FunctionRef<void(const Communicator&)> work);

}  // namespace workings::test
