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

// Writes beside `path`, and renames when it is finished: a failure, a full disk or a kill leaves
// the old file whole.
class FileDraft {
 public:
  explicit FileDraft(std::string path);
  ~FileDraft();
  FileDraft(const FileDraft&) = delete;
  FileDraft& operator=(const FileDraft&) = delete;

  void write(std::string_view content);
  void finish();

  // Removes the latest that is unfinished. Safe in a signal handler.
  static void abandon();

 private:
  std::string path_;
  std::string destination_;
  std::string draft_;  // empty if `path` is written directly
  size_t size_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

// A library's scratch file could not be written, on the way to some content.
struct ScratchFileError : Error {
  using Error::Error;
};
// Gives what `make` does, and blames such a failure on the file that the content was for.
std::string content_for(const std::string& path, FunctionRef<std::string()> make);

void write_file(const std::string& path, std::string_view content);

// Throws now what write_file would throw after a long computation.
void require_writable(const std::string& path);

// In lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace workings
