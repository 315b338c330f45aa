#include "xlsx/package.h"

#include <zip.h>

#include "base/memory.h"
#include "data/limits.h"

namespace workings {

Package::Package(std::string bytes, std::string file)
    : bytes_(std::move(bytes)),
      file_(std::move(file)),
      zip_(nullptr, zip_discard),
      room_(limits::workbook_mb << 20) {
  zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
  zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (zip_) return;
  zip_source_free(source);
  throw fault();
}

Error Package::fault() const {
  return error_at({file_}, tr("this is not an xlsx workbook, or it is damaged or has a password; "
                              "save it again as .xlsx"));
}

void Package::use_room(size_t bytes) {
  if (bytes > room_)
    throw error_at({file_}, tr("it unpacks to more than {0} MB", limits::workbook_mb));
  room_ -= bytes;
}

pugi::xml_document Package::part(const std::string& name) {
  constexpr double tree_bytes = 8;     // for each byte of XML
  constexpr size_t best_ratio = 1100;  // that deflating can reach
  zip_stat_t facts;
  if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_NOCASE, &facts) != 0) throw fault();
  use_room(facts.size);
  if (facts.size / best_ratio > bytes_.size()) throw fault();
  require_memory(tree_bytes * static_cast<double>(facts.size));
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
      zip_fopen_index(zip_.get(), facts.index, 0), zip_fclose);
  std::string xml(facts.size + 1, '\0');  // reading past the end checks the sum
  pugi::xml_document document;
  if (!entry ||
      zip_fread(entry.get(), xml.data(), xml.size()) != static_cast<zip_int64_t>(facts.size) ||
      !document.load_buffer(xml.data(), facts.size,
                            pugi::parse_default | pugi::parse_ws_pcdata_single))
    throw fault();
  return document;
}

}  // namespace workings
