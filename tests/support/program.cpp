#include "support/program.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

namespace workings::test {

ProgramTest::ProgramTest() {
  for (const std::string name : {"iris.csv", "penguins.csv"}) {
    std::filesystem::copy_file(source_path("examples/" + name), folder.path(name));
  }
}

Outcome ProgramTest::shell(const std::string& line) const {
  const TempFolder streams;
  const std::string command =
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) </dev/null >'{}' 2>'{}'", folder.path(),
                  std::filesystem::path(WORKINGS_PROGRAM).parent_path().string(), line,
                  streams.path("out"), streams.path("err"));
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

std::string ProgramTest::output(const std::string& arguments) const {
  const Outcome outcome = run(arguments);
  if (outcome.status != 0) throw std::runtime_error(arguments + ": " + outcome.err);
  return outcome.out;
}

Json ProgramTest::json(const std::string& arguments) const {
  return Json::parse(output(arguments + " --json"));
}

}  // namespace workings::test
