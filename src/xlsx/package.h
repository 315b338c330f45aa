#pragma once

#include <set>

#include "xlsx/xml.h"
#include "xlsx/zip_file.h"

namespace workings {

// The zipped XML files of a workbook.
class Package {
 public:
  struct Link {
    std::string id;
    std::string type;
    std::string part;
  };

  explicit Package(ZipFile zip);

  XmlReader part(const std::string& name);
  // To the parts that this one uses. Those of "" lead into the package.
  std::vector<Link> links_of(const std::string& name);
  // Throws once too much has been unpacked.
  void use_room(size_t bytes);
  Error fault() const;

 private:
  ZipFile zip_;
  std::set<size_t> counted_;  // entries
  size_t room_;
};

Error damaged_workbook(const std::string& file);

}  // namespace workings
