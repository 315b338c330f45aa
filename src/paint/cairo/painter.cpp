#include "paint/cairo/painter.h"

namespace workings {

// The only symbol that the plug-in exports.
extern "C" [[gnu::visibility("default")]] const Painter workings_painter{
    .pdf = sheet_pdf, .png = sheet_png, .svg = sheet_svg, .gif = sheet_gif, .plot_png = plot_png};

}  // namespace workings
