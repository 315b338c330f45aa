#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace workings {

// The path "-" is standard input.
std::string read_file(const std::string& path);

// A device, a pipe or an open descriptor, such as /dev/stdout. It is written to, never replaced.
bool is_stream(const std::string& path);
bool is_standard_output(const std::string& path);

// Writes a temporary file beside `path`, and renames it in finish(). So a failure, a full disk or a
// kill leaves the old file intact.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view content);
  void finish();

  // Removes the latest unfinished temporary file. Safe in a signal handler.
  static void abandon();

 private:
  std::string path_;
  std::string destination_;
  std::string draft_;  // empty if `path` is written directly
  size_t size_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

// A library could not write a temporary file of its own.
struct ScratchFileError : Error {
  using Error::Error;
};
// Returns the result of `make`, and reports a ScratchFileError as a failure to write `path`.
std::string content_for(const std::string& path, FunctionRef<std::string()> make);

void write_file(const std::string& path, std::string_view content);

// Throws now what write_file would throw after a long computation.
void require_writable(const std::string& path);

// In lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace workings
