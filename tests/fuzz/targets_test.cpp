#include "fuzz/targets.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "support/files.h"

namespace workings {
namespace {

// A target that refused everything would find nothing.
TEST(Fuzzing, TargetsTakeAGoodFileAndRefuseItsStart) {
  const std::pair<const char*, const char*> files[] = {
      {"table", "examples/penguins.csv"},
      {"workbook", "tests/course/archive/v1/handed-in.xlsx"},
      {"xls", "tests/containers/made_up.xls"},
      {"json-model", "tests/formats/archive/v1/kan.json"},
      {"safetensors", "tests/formats/archive/v1/adam.checkpoint"},
      {"lesson", "lessons/mlp.json"}};
  for (const auto& [target, path] : files) {
    const std::string bytes = read_file(test::source_path(path));
    EXPECT_TRUE(fuzz::run_target(target, bytes)) << target;
    EXPECT_FALSE(fuzz::run_target(target, bytes.substr(0, 60))) << target;
  }
}

}  // namespace
}  // namespace workings
