#include "base/native/process.h"

#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/error.h"

namespace workings {
namespace {

std::string contents_of_stream(std::FILE* file) {
  std::string bytes(static_cast<size_t>(lseek(fileno(file), 0, SEEK_END)), '\0');
  std::rewind(file);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  return bytes;
}

}  // namespace

// Unnamed files take the place of pipes, so that neither side can block the other.
FilterResult run_filter(std::vector<std::string> command, std::string_view input) {
  const auto require = [&](bool has_worked) {
    if (!has_worked) throw Error(tr("cannot run {0}: {1}", command[0], std::strerror(errno)));
  };
  std::array<std::shared_ptr<std::FILE>, 3> streams;
  for (auto& stream : streams) {
    std::FILE* file = std::tmpfile();
    require(file != nullptr);
    stream.reset(file, [](std::FILE* own) { std::fclose(own); });
  }
  require(std::fwrite(input.data(), 1, input.size(), streams[0].get()) == input.size() &&
          std::fflush(streams[0].get()) == 0 && lseek(fileno(streams[0].get()), 0, SEEK_SET) == 0);
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[number].get()), number);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  require(error == 0);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) require(errno == EINTR);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of_stream(streams[1].get()),
          contents_of_stream(streams[2].get())};
}

std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

void set_alarm(std::chrono::microseconds delay) {
  const itimerval timer{.it_value = {.tv_usec = delay.count()}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace workings
