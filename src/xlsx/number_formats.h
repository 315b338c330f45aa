#pragma once

#include <map>

#include "xlsx/spreadsheet.h"

namespace workings {

// In a workbook, a date is a number whose style shows it as one.
struct NumberFormats {
  std::map<size_t, std::string> own_codes;  // by the format's id
  std::vector<size_t> of_style;             // the format's id
  bool counts_from_1904 = false;

  TabCell cell_for(double number, size_t style, Address at) const;
};

}  // namespace workings
