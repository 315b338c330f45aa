#pragma once

#include <memory>
#include <pugixml.hpp>
#include <string>

#include "base/error.h"

struct zip;

namespace workings {

// The zipped XML files of a workbook.
class Package {
 public:
  Package(std::string bytes, std::string file);
  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;

  pugi::xml_document part(const std::string& name);
  // Throws once too much has been unpacked.
  void use_room(size_t bytes);
  Error fault() const;

 private:
  std::string bytes_;
  std::string file_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  size_t room_;
};

}  // namespace workings
