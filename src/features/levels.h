#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/examples.h"
#include "base/text.h"
#include "features/schema.h"
#include "table/column.h"

namespace workings {

// Sorts by value if all the levels are numbers, and else by code point.
void sort_levels(std::vector<std::string>& levels);

enum class ColumnRole { input, target };

// The categories or classes among some rows of a column.
struct LevelCounts {
  std::map<std::string, size_t> counts;
  bool na_needs_quotes = false;  // as in Categories
};
// An unquoted NA counts as a level if the rest of the column shows that it is a real value.
LevelCounts count_levels(const Column& column, const Rows& rows, ColumnRole role);

// Notes two levels that differ only in letter case, Unicode form or a final dot.
void note_near_duplicates(const std::vector<std::string>& levels, const Text& title, Notes& notes);

// Whether a word is mostly a number, such as "12 kg".
bool resembles_number(std::string_view text);

// Notes if most levels resemble numbers, since one-hot encoding loses their order.
void note_numeric_levels(const std::vector<std::string>& levels, const Text& title, Notes& notes);

// Finds a cell among the classes or categories of a model. A number that is written another way is
// the same level, since a spreadsheet turns 1.0 into 1, and 007 into 7. If two levels have the same
// value, only the exact text matches.
class LevelIndex {
 public:
  explicit LevelIndex(const std::vector<std::string>& levels);
  std::optional<size_t> find(const std::string& cell) const;
  // The only level that differs from it in nothing but letter case, width or a final dot.
  std::optional<size_t> find_loosely(const std::string& cell) const;

 private:
  std::unordered_map<std::string, size_t> by_spelling_;
  std::map<double, size_t> by_value_;
  std::unordered_map<std::string, std::optional<size_t>> by_normalized_;
};

// Maps a column's cells to levels, and counts the cells that are unknown or match only loosely.
class LevelMatcher {
 public:
  struct Tally {
    size_t rows = 0;
    std::vector<std::string> examples;
  };

  // These borrow the levels.
  explicit LevelMatcher(const Categories& categories)
      : levels_(categories.levels), na_needs_quotes_(categories.na_needs_quotes) {}
  explicit LevelMatcher(const Target& target)
      : levels_(target.classes), na_needs_quotes_(target.na_needs_quotes) {}

  static constexpr uint32_t no_level = UINT32_MAX;

  // The level's index. A missing cell gets the index after the last, and an unknown one gets none.
  std::optional<size_t> level_of(const Column& column, size_t row);
  // The same for every row, with `no_level` for none.
  std::vector<uint32_t> levels_of(const Column& column);

  const Tally& unknown() const { return unknown_; }
  void note_loose_matches(const std::string& file, const Text& title, Notes& notes) const;

 private:
  const std::vector<std::string>& levels_;
  std::shared_ptr<const LevelIndex> index_;  // made on first need
  size_t scans_ = 0;
  bool na_needs_quotes_;
  Tally unknown_;
  Tally loose_;
};

}  // namespace workings
