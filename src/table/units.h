#pragma once

#include <span>

#include "base/text.h"
#include "table/cell.h"

// Numbers that are written with a unit, such as 74 bhp, and times, such as 22:20 or 2h 50m.
namespace workings {

// The pseudo-unit of times of day and durations. Like dates, and as in a spreadsheet, they are
// counted in days.
inline constexpr std::string_view time_unit = ":";

// 22:20, 9:05:30 PM, 2h 50m or 1 days 02:00:00, in days.
std::optional<double> parse_time(std::string_view text);
// 22:20, or 22:20:05. A duration may have any number of hours.
std::string format_time(double days);

// For messages: "numbers in 'bhp'", "times" or "plain numbers".
Text describe_unit(std::string_view unit);

// The text without the unit or its plural, if it ends in that.
std::optional<std::string_view> without_unit(std::string_view text, std::string_view unit);

// The unit that all these distinct cells share, or "". The `known` units are tried first, and need
// less evidence.
std::string shared_unit(std::span<const std::string_view> words,
                        std::span<const std::string> known);

}  // namespace workings
