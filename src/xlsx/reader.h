#pragma once

#include <map>
#include <vector>

#include "xlsx/address.h"

namespace workings {

// What an xlsx file holds, as text. A formula counts by the value that was saved with it.
struct Workbook {
  struct Tab {
    std::string name;
    std::map<Address, std::string> cells;
  };
  std::vector<Tab> tabs;
  std::map<std::string, Area> names;

  // Empty if there is no such tab or cell.
  std::string text(const std::string& tab, Address at) const;
};

// `file` is for messages.
Workbook read_workbook(std::string_view bytes, const std::string& file);

}  // namespace workings
