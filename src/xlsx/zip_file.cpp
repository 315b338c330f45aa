#include "xlsx/zip_file.h"

#include <zip.h>

namespace workings {
namespace {

ZipFile::Entry entry_of(const zip_stat_t& facts) {
  return {facts.name, static_cast<size_t>(std::min<uint64_t>(facts.size, SIZE_MAX)),
          static_cast<size_t>(facts.index)};
}

}  // namespace

std::optional<ZipFile> ZipFile::of(std::string bytes, const std::string& file) {
  ZipFile own;
  own.file_ = file;
  own.bytes_ = std::make_shared<const std::string>(std::move(bytes));
  zip_source_t* source =
      zip_source_buffer_create(own.bytes_->data(), own.bytes_->size(), 0, nullptr);
  own.zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (own.zip_) return own;
  zip_source_free(source);
  return std::nullopt;
}

std::vector<ZipFile::Entry> ZipFile::entries() const {
  std::vector<Entry> all;
  for (zip_stat_t facts; zip_stat_index(zip_.get(), all.size(), 0, &facts) == 0;)
    all.push_back(entry_of(facts));
  return all;
}

std::optional<ZipFile::Entry> ZipFile::find(const std::string& name) const {
  zip_stat_t facts;
  if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_NOCASE, &facts) != 0) return std::nullopt;
  return entry_of(facts);
}

ByteReader ZipFile::open(const Entry& entry, const Error& damaged) const {
  zip_file_t* opened = zip_fopen_index(zip_.get(), entry.index, 0);
  if (opened == nullptr) throw damaged;
  const std::shared_ptr<zip_file_t> stream(opened,
                                           [whole = *this](zip_file_t* own) { zip_fclose(own); });
  return [stream, damaged, left = entry.bytes](void* to, size_t count) mutable {
    size_t got = 0;
    // libzip verifies the CRC only in the read that reaches the end.
    for (zip_int64_t more = 1; more > 0 && got < count; got += more) {
      more = zip_fread(stream.get(), static_cast<char*>(to) + got, count - got);
      if (more < 0 || got + more > left) throw damaged;
    }
    left -= got;
    return got;
  };
}

}  // namespace workings
