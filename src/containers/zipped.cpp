#include "containers/zipped.h"

#include "table/limits.h"

namespace workings {

std::vector<ZipFile::Entry> files_in(const ZipFile& zip) {
  std::vector<ZipFile::Entry> files = zip.entries();
  std::erase_if(files, [](const ZipFile::Entry& own) {
    return own.name.ends_with('/') || own.name.starts_with("__MACOSX/") ||
           own.name.ends_with(".DS_Store");
  });
  return files;
}

ByteSource unzipped(const ZipFile& zip, const ZipFile::Entry& entry) {
  if (entry.bytes > limits::unpacked_mb << 20 &&
      entry.bytes / limits::packing_ratio > zip.packed_bytes()) {
    throw error_at({zip.file()},
                   tr("it unpacks to over {0} times its size; if that is right, unpack it first",
                      limits::packing_ratio));
  }
  return {
      zip.file() + '/' + entry.name,
      zip.open(entry, error_at({zip.file()}, tr("this zip file is damaged or has a password")))};
}

}  // namespace workings
