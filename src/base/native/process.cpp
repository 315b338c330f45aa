#include "base/native/process.h"

#include <sys/time.h>

namespace workings {

std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

void set_alarm(std::chrono::microseconds delay) {
  const itimerval timer{.it_value = {.tv_usec = delay.count()}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace workings
