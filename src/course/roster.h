#pragma once

#include "files/read.h"

namespace workings {

struct Student {
  std::string name;
  std::string file_stem;  // safe on any system, and unlike the others'
  uint64_t seed = 0;      // does not depend on who else is on the roster
};

// A name on each line, or a table. If a header names columns such as "name" and "id", a student
// goes by those, and otherwise by the whole row.
std::vector<Student> read_roster(const std::string& path, ReadOptions options, uint64_t seed,
                                 Notes& notes);

}  // namespace workings
