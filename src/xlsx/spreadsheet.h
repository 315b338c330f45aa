#pragma once

#include <memory>
#include <vector>

#include "xlsx/address.h"

// What the readers of .xlsx and .xls files have in common.
namespace workings {

struct TabCell {
  enum class Kind { text, number, uncomputed };
  Address at;
  Kind kind = Kind::text;
  std::string text;  // a date as 2024-01-31
  bool is_formula = false;
};

class CellSource {
 public:
  virtual ~CellSource() = default;
  // The next cell that is not empty, row by row.
  virtual std::optional<TabCell> next() = 0;

  std::vector<Area> merged;  // complete once the cells have run out
};

// Formulas are not evaluated: a cell gives the value that was saved with its formula.
class Spreadsheet {
 public:
  struct Tab {
    std::string name;
    bool hidden = false;
  };

  virtual ~Spreadsheet() = default;
  // The spreadsheet must outlive the result.
  virtual std::unique_ptr<CellSource> cells_of(size_t tab) = 0;

  std::vector<Tab> tabs;
  // Whether the program that wrote it asks for its formulas to be calculated on opening.
  bool awaits_calculation = false;
};

}  // namespace workings
