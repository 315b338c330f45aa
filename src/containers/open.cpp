#include "containers/open.h"

#include <algorithm>

#include "containers/npz.h"
#include "containers/xls.h"
#include "containers/zipped.h"
#include "files/read.h"
#include "xlsx/reader.h"
#include "xlsx/table.h"

namespace workings {

std::unique_ptr<RowSource> open_container(ByteSource& bytes, const ReadOptions& options) {
  const std::string file = bytes.name();
  if (!bytes.peek(2).starts_with("PK"))
    return open_tab(read_xls(bytes.read_rest(), file), {.file = file, .format = TableFormat::xls},
                    options);
  const std::optional<ZipFile> zip = ZipFile::of(bytes.read_rest(), file);
  if (!zip) throw damaged_workbook(file);
  if (zip->find("_rels/.rels") || zip->find("[Content_Types].xml"))
    return open_tab(std::make_unique<Workbook>(*zip), {.file = file, .format = TableFormat::xlsx},
                    options);
  if (zip->find("META-INF/manifest.xml")) {
    throw error_at({file},
                   tr("this file's format is {0}, which cannot be read; export its table as CSV",
                      "OpenDocument"));
  }
  const std::vector<ZipFile::Entry> files = files_in(*zip);
  const auto is_array = [](const ZipFile::Entry& own) { return own.name.ends_with(".npy"); };
  if (!files.empty() && std::ranges::all_of(files, is_array)) return open_npz(*zip, bytes, options);
  if (files.size() != 1) {
    std::vector<std::string> names;
    for (const ZipFile::Entry& entry : files) names.push_back(entry.name);
    throw error_at({file}, tr("this zip file holds {0:file|files} ({1}); unpack the one to read",
                              files.size(), quote_list(names)));
  }
  bytes = unzipped(*zip, files[0]);
  // A zip file can be made to hold itself.
  if (bytes.peek(4) == "PK\x03\x04")
    throw error_at({file}, tr("this file is packed with {0}; unpack it first", "zip"));
  return open_rows(bytes, options);
}

}  // namespace workings
