#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "fuzz/targets.h"
#include "support/files.h"

namespace workings {
namespace {

// findings/TARGET/NAME once crashed or hung. It must now be refused or, if its name starts with
// "good", be taken.
TEST(Fuzzing, WhatWasFoundStaysMended) {
  size_t count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(test::source_path("tests/fuzz/findings"))) {
    if (!entry.is_regular_file()) continue;
    const std::string target = entry.path().parent_path().filename();
    EXPECT_EQ(fuzz::run_target(target, read_file(entry.path())),
              entry.path().filename().string().starts_with("good"))
        << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace workings
