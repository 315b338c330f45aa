#pragma once

#include "paint/paint.h"

namespace workings {

// The sheet on one tab, with a formula in each computed cell. With an `enclosure` (ASCII), the
// workbook also carries that text and the places of the answers, for read_handed_in.
std::string sheet_xlsx(const Worksheet& sheet, Press& press, const std::string& enclosure = "");

// The enclosure runs down column A of this hidden tab. Column B holds grids' ids, and the name
// "answers_N" covers the grid of row N. Workbooks that have been handed out depend on all this.
inline constexpr const char* enclosure_tab = "workings";
inline std::string answers_name(size_t row) { return "answers_" + std::to_string(row + 1); }

}  // namespace workings
