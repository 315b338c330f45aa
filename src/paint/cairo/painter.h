#pragma once

#include "paint/paint.h"

// The functions of the Painter.
namespace workings {

std::string sheet_pdf(const Worksheet& sheet, RenderContext& context);
std::string sheet_png(const Worksheet& sheet, RenderContext& context);
std::string sheet_svg(const Worksheet& sheet, RenderContext& context);
std::string sheet_gif(const Worksheet& sheet, RenderContext& context);
std::string plot_png(const Worksheet& sheet, const Plot& plot, RenderContext& context);

}  // namespace workings
