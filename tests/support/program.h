#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "support/files.h"

namespace workings::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs the built program in an empty folder that has the examples: iris.csv and penguins.csv.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest();

  // A line for the shell, in which `workings` is the program.
  Outcome shell(const std::string& line) const;
  Outcome run(const std::string& arguments) const { return shell("workings " + arguments); }
  // These two throw unless the program succeeds. The second adds --json.
  std::string output(const std::string& arguments) const;
  Json json(const std::string& arguments) const;

  TempFolder folder;
};

}  // namespace workings::test
