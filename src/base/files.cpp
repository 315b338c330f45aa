#include "base/files.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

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

std::atomic<const char*> latest_draft;

struct Destination {
  fs::path path;
  std::optional<int> descriptor;  // if it is one that this process has open, such as /dev/stdout
};

// A link is followed, so that it stays a link, even if what it names does not exist yet.
Destination destination_of(const std::string& path) {
  constexpr size_t most_links = 40;
  const fs::path descriptors = "/proc/" + std::to_string(getpid()) + "/fd";
  fs::path at = fs::absolute(path);
  for (size_t links = 0; links < most_links; ++links) {
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(at.parent_path(), error);
    if (error) throw cannot_write(path, error.value());
    at = folder / at.filename();
    if (!fs::is_symlink(at, error)) return {at};
    if (folder == descriptors) return {at, std::stoi(at.filename())};
    at = folder / fs::read_symlink(at);
  }
  throw cannot_write(path, ELOOP);
}

// Opening /dev/stdout by name would empty a file that the shell opened to append to.
FILE* open_stream(const std::string& path) {
  const std::optional<int> descriptor = destination_of(path).descriptor;
  return descriptor ? fdopen(dup(*descriptor), "wb") : std::fopen(path.c_str(), "wb");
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

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || destination_of(path).descriptor;
}

bool is_standard_output(const std::string& path) {
  return destination_of(path).descriptor == STDOUT_FILENO;
}

void require_writable(const std::string& path) {
  if (is_stream(path)) return;
  const fs::path destination = destination_of(path).path;
  if (fs::is_directory(destination)) throw cannot_write(path, EISDIR);
  if (access(destination.parent_path().c_str(), W_OK) != 0) throw cannot_write(path, errno);
  // A rename would replace even a file that its owner has made read-only.
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) throw cannot_write(path, errno);
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), file_(nullptr, std::fclose) {
  static std::atomic<unsigned> drafts = 0;
  if (!is_stream(path_)) {
    destination_ = destination_of(path_).path;
    draft_ = fs::path(destination_)
                 .replace_filename(".workings-" + std::to_string(getpid()) + "-" +
                                   std::to_string(drafts++) + ".part");
  }
  file_.reset(draft_.empty() ? open_stream(path_) : std::fopen(draft_.c_str(), "wbx"));
  if (!file_) throw cannot_write(path_, errno);
  if (draft_.empty()) return;
  latest_draft = draft_.c_str();
  struct stat old {};
  if (stat(destination_.c_str(), &old) == 0) fchmod(fileno(file_.get()), old.st_mode);
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) std::remove(draft_.c_str());
  const char* own = draft_.c_str();
  latest_draft.compare_exchange_strong(own, nullptr);
}

void AtomicFile::write(std::string_view content) {
  // Past `ulimit -f`, the system would kill the program, and the draft would stay behind.
  rlimit limit{};
  size_ += content.size();
  if (!draft_.empty() && getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_ > limit.rlim_cur)
    throw cannot_write(path_, EFBIG);
  if (std::fwrite(content.data(), 1, content.size(), file_.get()) < content.size())
    throw cannot_write(path_, errno);
}

void AtomicFile::finish() {
  if (std::fflush(file_.get()) != 0) throw cannot_write(path_, errno);
  if (draft_.empty()) return;
  if (fsync(fileno(file_.get())) != 0 || std::rename(draft_.c_str(), destination_.c_str()) != 0)
    throw cannot_write(path_, errno);
}

void AtomicFile::abandon() {
  if (const char* draft = latest_draft) unlink(draft);
}

std::string content_for(const std::string& path, FunctionRef<std::string()> make) try {
  return make();
} catch (const ScratchFileError& error) {
  throw error_at({path}, error.message());
}

void write_file(const std::string& path, std::string_view content) {
  AtomicFile draft(path);
  draft.write(content);
  draft.finish();
}

std::string extension_of(const std::string& path) {
  return ascii_lowercase(fs::path(path).extension().string());
}

}  // namespace workings
