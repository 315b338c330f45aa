#pragma once

#include "xlsx/spreadsheet.h"

namespace workings {

// A workbook of Excel 97 to 2003. `file` is for messages.
//
// FreeXL would be the library for this. But it gives formulas, TRUE and FALSE as empty cells, cuts
// the whole days off a duration, knows no merged cells, and crashes on damaged files.
std::unique_ptr<Spreadsheet> read_xls(std::string_view bytes, const std::string& file);

}  // namespace workings
