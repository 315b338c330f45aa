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
  // The part's relationships, which name the parts that it uses. Those of "" are the package's own.
  std::vector<Link> links_of(const std::string& name);
  // Throws once the total passes the limit, which guards against zip bombs.
  void count_unpacked(size_t bytes);
  Error fault() const;

 private:
  ZipFile zip_;
  std::set<size_t> counted_;  // entries
  size_t bytes_left_;
};

Error damaged_workbook(const std::string& file);

}  // namespace workings
