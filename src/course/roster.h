#pragma once

#include "files/read.h"

namespace workings {

struct Student {
  std::string name;
  std::string file_stem;  // a valid file name on any system, and unique in the roster
  uint64_t seed = 0;      // does not depend on who else is on the roster
};

// A valid file name on any system.
std::string file_stem_for(const std::string& name);

// A name on each line, or a table. If a header names columns such as "name" and "id", those make
// up a student's name. Otherwise the whole row does.
std::vector<Student> read_roster(const std::string& path, ReadOptions options, uint64_t seed,
                                 Notes& notes);

}  // namespace workings
