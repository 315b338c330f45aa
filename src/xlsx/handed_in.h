#pragma once

#include <map>
#include <vector>

#include "xlsx/address.h"

namespace workings {

struct Answer {
  Address at;
  std::string text;
};

// A workbook that sheet_xlsx gave an enclosure, as a student saved it.
struct HandedIn {
  std::string enclosure;
  std::map<std::string, std::vector<Answer>> grids;  // by id, row by row
};

HandedIn read_handed_in(const std::string& path);

}  // namespace workings
