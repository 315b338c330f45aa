#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls this name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  workings::fuzz::run_target(name == nullptr ? "" : name,
                             {reinterpret_cast<const char*>(data), size});
  return 0;
}
