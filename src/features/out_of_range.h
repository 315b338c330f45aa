#pragma once

#include "features/match.h"

namespace workings {

// Counts the cells that lie far outside their column's training range, block after block. Such a
// cell often means another unit, such as kilograms for grams. It borrows its arguments.
class OutOfRange {
 public:
  OutOfRange(const Schema& schema, const Table& table, const ColumnMatch& match)
      : schema_(schema), table_(table), match_(match), found_(schema.inputs.size()) {}

  // Counts in the rows that the table holds now.
  void count();
  void add_notes(Notes& notes) const;

 private:
  struct Found {
    size_t rows = 0;
    std::string example;
  };

  const Schema& schema_;
  const Table& table_;
  const ColumnMatch& match_;
  std::vector<Found> found_;  // for each input
};

// The same for a table that was read in one piece.
void note_out_of_range(const Schema& schema, const Table& table, const ColumnMatch& match,
                       Notes& notes);

}  // namespace workings
