#pragma once

#include "xlsx/spreadsheet.h"

namespace workings {

// A workbook of Excel 95 to 2003. `file` is for messages.
std::unique_ptr<Spreadsheet> read_xls(const std::string& bytes, const std::string& file);

}  // namespace workings
