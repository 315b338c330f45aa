#pragma once

#include "xlsx/number_formats.h"

namespace workings {

// What FreeXL passes over in an .xls file, and would give as empty cells: the values of formulas,
// TRUE and FALSE, and merged ranges. It also does not tell which tabs are hidden.
class XlsRecords {
 public:
  struct Sheet {
    size_t offset = 0;
    bool hidden = false;
    bool has_cells = true;  // a chart has none
  };
  struct Extras {
    std::map<Address, TabCell> cells;
    std::vector<Area> merged;
  };

  explicit XlsRecords(std::string_view file);

  // False also if it has a password.
  bool is_readable() const { return !sheets.empty() && !is_encrypted_; }
  Extras extras_of(const Sheet& sheet) const;

  std::vector<Sheet> sheets;

 private:
  template <class Take>
  void for_records(size_t offset, const Take& take) const;
  std::string text_in(std::string_view bytes) const;
  TabCell formula_value(std::string_view record, Address at) const;

  std::string stream_;
  NumberFormats formats_;
  bool has_unicode_ = true;  // since Excel 97
  bool is_encrypted_ = false;
};

}  // namespace workings
