#include <gtest/gtest.h>

#include <cstdlib>

#include "support/files.h"
#include "workings/workings.h"

namespace {

thread_local size_t allocations = 0;

void* counted(size_t bytes, size_t alignment) {
  ++allocations;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

}  // namespace

// These serve the whole program, and the library too. The other forms call them.
#ifndef __SANITIZE_ADDRESS__
[[gnu::noinline]] void* operator new(size_t bytes) { return counted(bytes, alignof(max_align_t)); }
[[gnu::noinline]] void* operator new(size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<size_t>(alignment));
}
#endif

namespace workings {
namespace {

TEST(OneRow, ANetworkAllocatesNothing) {
#ifdef __SANITIZE_ADDRESS__
  std::free(counted(1, 8));
  GTEST_SKIP() << "the sanitizer has its own allocator";
#endif
  for (Options options :
       {Options{}, Options{{"batch-norm", "true"}, {"residual", "true"}}, Options{{"model", "kan"}},
        Options{{"model", "moe"}}, Options{{"target", "1"}, {"drop", "species"}}}) {
    options["epochs"] = "1";
    const Model model = Model::train(test::source_path("examples/iris.csv"), options);
    const std::vector<double> row(model.inputs().size(), 2.5);
    std::vector<float> chances(model.classes().size());
    allocations = 0;
    const Prediction alone = model.predict(row, chances);
    EXPECT_EQ(allocations, 0);
    std::vector<float> wanted(chances.size());
    allocations = 0;
    EXPECT_EQ(alone.value, model.predict_rows(row, wanted)[0].value);
    EXPECT_GT(allocations, 0);
    EXPECT_EQ(chances, wanted);
  }
}

}  // namespace
}  // namespace workings
