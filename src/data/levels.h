#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/examples.h"
#include "base/text.h"
#include "data/column.h"

namespace workings {

// How often each spelling occurs among these rows; missing cells are not counted.
std::map<std::string, size_t> count_levels(const Column& column, const Rows& rows);

// By value if all are numbers, else by code point.
void sort_levels(std::vector<std::string>& levels);

// Notes two levels that differ only in letter case, Unicode form or a final dot.
void note_near_duplicates(const std::vector<std::string>& levels, const Text& title,
                          std::vector<Text>& notes);

// Notes levels that are mostly like 39,1 or 12% or 2007-11-27, since one-hot loses their order.
void note_amounts(const std::vector<std::string>& levels, const Text& title,
                  std::vector<Text>& notes);

// Finds a cell among the classes or categories of a model. A number that is spelt another way
// is the same level: a spreadsheet turns 1.0 into 1, and 007 into 7.
class LevelIndex {
 public:
  explicit LevelIndex(const std::vector<std::string>& levels);
  std::optional<size_t> find(const std::string& cell) const;

 private:
  std::unordered_map<std::string, size_t> by_spelling_;
  std::map<double, size_t> by_value_;
};

}  // namespace workings
