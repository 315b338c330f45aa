#pragma once

#include "table/cell.h"

namespace workings {

// A finite number as people write it: 1,234.5, 1 234,5, −5, (5), 5-, $5, or 5% for 0.05.
std::optional<double> parse_formatted_number(std::string_view text, Decimal decimal);

}  // namespace workings
