#pragma once

#include <vector>

#include "base/error.h"
#include "files/source.h"

struct zip;

namespace workings {

// A zip file in memory, whose entries are unpacked as they are read. Copies share the bytes.
class ZipFile {
 public:
  struct Entry {
    std::string name;
    size_t bytes = 0;  // unpacked
    size_t index = 0;
  };

  // `file` is for messages. Empty if the bytes are no zip file.
  static std::optional<ZipFile> of(std::string bytes, const std::string& file);

  const std::string& file() const { return file_; }
  size_t packed_bytes() const { return bytes_->size(); }
  std::vector<Entry> entries() const;
  // In any letter case.
  std::optional<Entry> find(const std::string& name) const;
  // The reader keeps the zip file alive. It throws `damaged` if it cannot unpack the entry.
  ByteReader open(const Entry& entry, const Error& damaged) const;

 private:
  std::string file_;
  std::shared_ptr<const std::string> bytes_;
  std::shared_ptr<zip> zip_;
};

}  // namespace workings
