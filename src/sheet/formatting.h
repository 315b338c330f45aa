#pragma once

#include "sheet/worksheet.h"

// Formats numbers, cells and formulas. web/formatting.js does the same after an edit, and a test
// checks that the two agree.
namespace workings {

// 17, 0.4955, 20.09, 3.1e−5. A number of up to five digits is kept whole if that makes it exact.
std::string short_number(double value);
// To two digits, or a whole number, for where there is little room.
std::string brief_number(double value);
// To eight digits.
std::string long_number(double value);
std::string subscript(size_t number);

Text cell_text(const Cell& cell);
// "W₁[2,3]". A cell of an echo has the name of the cell that it copies.
Text cell_name(const Worksheet& sheet, CellId cell);
// "z₁[2] = 1 × 2 + (−5) × 1 = −3", with ≈ where the numbers as written would not add up exactly.
Text arithmetic(const Worksheet& sheet, CellId cell);

}  // namespace workings
