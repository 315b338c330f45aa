#pragma once

#include <string>

#include "table/cell.h"

namespace workings {

// Days since 1970-01-01, with any time of day as the fraction. `order` matters only where the year
// comes last and the month is a number.
std::optional<double> parse_date(std::string_view text, DateOrder order);

// The seconds in 22:20, 9:05:30 pm or 130:00:00.
std::optional<double> parse_clock(std::string_view lower_case);

// 2024-01-31, or 2024-01-31 12:30:00.
std::string format_date(double days);

}  // namespace workings
