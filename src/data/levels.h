#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/examples.h"
#include "base/text.h"
#include "data/column.h"
#include "data/schema.h"

namespace workings {

// By value if all are numbers, else by code point.
void sort_levels(std::vector<std::string>& levels);

enum class ColumnRole { input, target };

// The categories or classes among some rows of a column.
struct LevelCounts {
  std::map<std::string, size_t> counts;
  bool na_needs_quotes = false;  // as in LevelMatcher
};
// An unquoted NA is one of them where the column shows that it is a real value.
LevelCounts count_levels(const Column& column, const Rows& rows, ColumnRole role);

// Notes two levels that differ only in letter case, Unicode form or a final dot.
void note_near_duplicates(const std::vector<std::string>& levels, const Text& title, Notes& notes);

// Such as 12 kg.
bool resembles_amount(std::string_view text);

// Notes levels that mostly resemble amounts, since one-hot loses their order.
void note_amounts(const std::vector<std::string>& levels, const Text& title, Notes& notes);

// Finds a cell among the classes or categories of a model. A number that is spelt another way
// is the same level: a spreadsheet turns 1.0 into 1, and 007 into 7. That does not hold if two
// levels have the same value, since then the spelling is what matters.
class LevelIndex {
 public:
  explicit LevelIndex(const std::vector<std::string>& levels);
  std::optional<size_t> find(const std::string& cell) const;
  // The only level that differs from it in nothing but letter case, width or a final dot.
  std::optional<size_t> find_alike(const std::string& cell) const;

 private:
  std::unordered_map<std::string, size_t> by_spelling_;
  std::map<double, size_t> by_value_;
  std::unordered_map<std::string, std::optional<size_t>> by_likeness_;
};

// Gives a column's cells their levels, and counts those that do not simply match.
class LevelMatcher {
 public:
  struct Tally {
    size_t rows = 0;
    std::vector<std::string> examples;
  };

  // These borrow the levels.
  explicit LevelMatcher(const InputColumn& input)
      : levels_(input.levels), index_(levels_), na_needs_quotes_(input.na_needs_quotes) {}
  explicit LevelMatcher(const Target& target)
      : levels_(target.classes), index_(levels_), na_needs_quotes_(target.na_needs_quotes) {}

  // For a missing cell, the one after the last. Empty for one that is unknown.
  std::optional<size_t> level_of(const Column& column, size_t row);

  const Tally& unknown() const { return unknown_; }
  void note_likenesses(const std::string& file, const Text& title, Notes& notes) const;

 private:
  const std::vector<std::string>& levels_;
  LevelIndex index_;
  // Training saw both "NA" and NA, as R writes them: the first is a level, and the second missing.
  bool na_needs_quotes_;
  Tally unknown_;
  Tally alike_;
};

}  // namespace workings
