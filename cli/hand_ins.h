#pragma once

#include "course/feedback.h"
#include "course/roster.h"

// Which files a class has handed in, and who has not.
namespace workings::cli {

// Whether it is a table of marks, such as `mark` writes.
bool holds_marks(const std::string& path);

// The files that are named, and those in the folders that are named, but for the roster.
std::vector<std::string> hand_ins_among(const std::vector<std::string>& names,
                                        const std::optional<std::string>& roster);

// The positions of the works that count. Of a student's copies of one exercise, that is the one
// whose file is the newest.
std::vector<size_t> newest_copies(const std::vector<MarkedWork>& works,
                                  const std::vector<std::string>& files, Notes& notes);

std::vector<std::string> missing_students(const std::vector<Student>& roster,
                                          const std::vector<MarkedWork>& works, Notes& notes);

}  // namespace workings::cli
