#pragma once

#include <map>
#include <vector>

#include "xlsx/address.h"

namespace workings {

// The metadata runs down column A of this hidden tab. Column B holds the ids of grids, and the
// defined name "answers_N" covers the grid in row N. Workbooks that students hold rely on all this.
inline constexpr const char* metadata_tab = "workings";
inline std::string answers_name(size_t row) { return "answers_" + std::to_string(row + 1); }

struct Answer {
  Address at;
  std::string text;
};

// An exercise's workbook, as a student saved it.
struct HandedIn {
  std::string metadata;
  std::map<std::string, std::vector<Answer>> grids;  // by id, row by row
};

HandedIn read_handed_in(const std::string& path);

}  // namespace workings
