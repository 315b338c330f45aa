#pragma once

#include "xlsx/number_formats.h"

namespace workings {

// What FreeXL loses of an .xls file. It gives formulas, TRUE and FALSE as empty cells, cuts the
// whole days off a duration, and tells nothing of merged ranges or hidden tabs.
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
