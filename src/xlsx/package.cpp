#include "xlsx/package.h"

#include <filesystem>

#include "table/limits.h"

namespace workings {

Package::Package(ZipFile zip) : zip_(std::move(zip)), bytes_left_(limits::workbook_mb << 20) {}

Error damaged_workbook(const std::string& file) {
  return error_at({file}, tr("this is not an xlsx workbook, or it is damaged or has a password; "
                             "save it again as .xlsx"));
}

Error Package::fault() const { return damaged_workbook(zip_.file()); }

void Package::count_unpacked(size_t bytes) {
  if (bytes > bytes_left_)
    throw error_at({zip_.file()}, tr("it unpacks to more than {0} MB", limits::workbook_mb));
  bytes_left_ -= bytes;
}

XmlReader Package::part(const std::string& name) {
  const std::optional<ZipFile::Entry> entry = zip_.find(name);
  if (!entry) throw fault();
  if (counted_.insert(entry->index).second) count_unpacked(entry->bytes);
  return {zip_.open(*entry, fault()), fault()};
}

std::vector<Package::Link> Package::links_of(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::path(name).parent_path();
  XmlReader xml = part(folder / "_rels" / (name.substr(name.rfind('/') + 1) + ".rels"));
  std::vector<Link> links;
  while (const auto tag = xml.next()) {
    if (!tag->starts("Relationship")) continue;
    const std::filesystem::path target = (folder / (*tag)["Target"]).lexically_normal();
    links.push_back(
        {std::string((*tag)["Id"]), std::string((*tag)["Type"]), target.relative_path()});
  }
  return links;
}

}  // namespace workings
