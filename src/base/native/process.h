#pragma once

#include <chrono>
#include <filesystem>

namespace workings {

// The file of the running program, with any links followed.
std::filesystem::path program_path();

// Raises SIGALRM after this time, which is under a second; 0 cancels it. Safe in a signal handler.
void set_alarm(std::chrono::microseconds delay);

}  // namespace workings
