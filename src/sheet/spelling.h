#pragma once

#include "sheet/worksheet.h"

// Numbers, cells and formulas as they are written. web/spelling.js does the same after an edit,
// and a test holds the two together.
namespace workings {

// 17, 0.4955, 20.09, 3.1e−5. A number of up to five digits is kept whole if that makes it exact.
std::string short_number(double value);
// To eight digits.
std::string long_number(double value);
std::string subscript(size_t number);

Text cell_text(const Cell& cell);
// "W₁[2,3]". An echo goes by its source's name.
Text cell_name(const Worksheet& sheet, CellId cell);
// "z₁[2] = 1 × 2 + (−5) × 1 = −3", with ≈ where the numbers as written would not add up exactly.
Text arithmetic(const Worksheet& sheet, CellId cell);

}  // namespace workings
