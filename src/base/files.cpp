#include "base/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/strings.h"

namespace workings {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Closer>;

Error cannot_write(const std::string& path, int cause) {
  return error_at({path}, tr("cannot write: {0}", std::strerror(cause)));
}

bool write_all(FILE* file, std::string_view content) {
  return std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
         std::fflush(file) == 0;
}

// A device or a pipe, such as /dev/null: it must be written to, never replaced.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// A link is followed, so that it stays a link.
fs::path destination_of(const std::string& path) {
  std::error_code error;
  fs::path destination = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw cannot_write(path, error.value());
  return destination;
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"));
  std::string content;
  std::array<char, 1 << 16> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    content.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw error_at({path}, tr("cannot read: {0}", std::strerror(errno)));
  }
  return content;
}

void require_writable(const std::string& path) {
  if (is_stream(path)) return;
  const fs::path destination = destination_of(path);
  if (fs::is_directory(destination)) throw cannot_write(path, EISDIR);
  if (access(destination.parent_path().c_str(), W_OK) != 0) throw cannot_write(path, errno);
  // A rename would replace even a file that its owner has made read-only.
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) throw cannot_write(path, errno);
}

void write_file(const std::string& path, std::string_view content) {
  if (is_stream(path)) {
    const File file(std::fopen(path.c_str(), "wb"));
    if (!file || !write_all(file.get(), content)) throw cannot_write(path, errno);
    return;
  }
  static std::atomic<unsigned> drafts = 0;
  const fs::path destination = destination_of(path);
  const fs::path draft = destination.parent_path() / (".workings-" + std::to_string(getpid()) +
                                                      "-" + std::to_string(drafts++) + ".part");
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) throw cannot_write(path, errno);
  struct stat old {};
  if (stat(destination.c_str(), &old) == 0) fchmod(fileno(file.get()), old.st_mode);
  if (!write_all(file.get(), content) || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), destination.c_str()) != 0) {
    const int cause = errno;
    std::remove(draft.c_str());
    throw cannot_write(path, cause);
  }
}

std::string extension_of(const std::string& path) {
  return ascii_lowercase(fs::path(path).extension().string());
}

}  // namespace workings
