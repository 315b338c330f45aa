#pragma once

#include <map>
#include <vector>

#include "xlsx/address.h"
#include "xlsx/package.h"

namespace workings {

struct TabCell {
  enum class Kind { text, number, uncomputed };
  Address at;
  Kind kind = Kind::text;
  std::string text;  // a date as 2024-01-31
};

// An xlsx file. A formula counts by the value that was saved with it.
class Workbook {
 public:
  struct Tab {
    std::string name;
    bool hidden = false;
    std::string part;
  };

  // `file` is for messages.
  Workbook(std::string bytes, const std::string& file);

  // Those that are not empty, in reading order.
  std::vector<TabCell> cells_of(const Tab& tab);

  std::vector<Tab> tabs;
  std::map<std::string, Area> names;

 private:
  void read_styles(const std::string& part);
  TabCell read_value(pugi::xml_node cell, Address at) const;

  Package package_;
  std::vector<std::string> shared_;
  std::vector<bool> shows_date_;  // of each style
  bool counts_from_1904_ = false;
};

}  // namespace workings
