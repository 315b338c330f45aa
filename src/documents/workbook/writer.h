#pragma once

#include "paint/paint.h"

namespace workings {

// The sheet on one tab, with a formula in each computed cell. Given `metadata`, which must be
// ASCII, the workbook also stores that text and where the answers are, for read_handed_in.
std::string sheet_xlsx(const Worksheet& sheet, RenderContext& context,
                       const std::string& metadata = "");

}  // namespace workings
