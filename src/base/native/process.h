#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace workings {

// The file of the running program, with any links followed.
std::filesystem::path program_path();

struct FilterResult {
  int status = 0;  // the exit code, or −1 if a signal ended it
  std::string output;
  std::string errors;
};
// Runs a program, which `command` begins with the path of, on this standard input.
FilterResult run_filter(std::vector<std::string> command, std::string_view input);

// Raises SIGALRM after this time, which is under a second; 0 cancels it. Safe in a signal handler.
void set_alarm(std::chrono::microseconds delay);

}  // namespace workings
