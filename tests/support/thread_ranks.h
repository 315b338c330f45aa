#pragma once

#include "base/function_ref.h"
#include "base/ranks.h"

namespace workings::test {

// Calls `work` on a thread for each rank, and passes on the first failure.
void on_ranks(size_t count, FunctionRef<void(const Ranks&)> work);

}  // namespace workings::test
