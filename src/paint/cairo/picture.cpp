// The whole sheet as one picture.
#include <cairo-svg.h>

#include "paint/cairo/flow.h"

namespace workings {
namespace {

class SheetPicture {
 public:
  SheetPicture(const Worksheet& sheet, RenderContext& context)
      : width(std::max(least_width, largest_section(sheet).width) + 2 * margin),
        typesetter_(context),
        flowables_(flow_of(sheet, {width - 2 * margin, HUGE_VAL, false}, typesetter_)) {
    for (const Flowable& flowable : flowables_) height += flowable.height;
  }

  void paint(const Surface& surface, double scale) {
    Canvas canvas(surface, typesetter_);
    canvas.clear();
    for (double y = margin; const Flowable& flowable : flowables_) {
      canvas.within({scale * margin, scale * y}, scale, [&] { flowable.paint(canvas); });
      y += flowable.height;
    }
  }

  double width;
  double height = 2 * margin;

 private:
  static constexpr double least_width = 560;
  static constexpr double margin = 24;

  Typesetter typesetter_;
  std::vector<Flowable> flowables_;
};

}  // namespace

std::string sheet_png(const Worksheet& sheet, RenderContext& context) {
  constexpr double longest_side = 32'000;  // that cairo can make
  SheetPicture picture(sheet, context);
  const double scale =
      std::min(png_density, longest_side / std::max(picture.width, picture.height));
  const Surface image = image_surface(scale * picture.width, scale * picture.height);
  picture.paint(image, scale);
  return png_of(image);
}

std::string sheet_svg(const Worksheet& sheet, RenderContext& context) {
  SheetPicture picture(sheet, context);
  std::string bytes;
  const Surface svg = owned(
      cairo_svg_surface_create_for_stream(append_bytes, &bytes, picture.width, picture.height));
  cairo_svg_surface_set_document_unit(svg.get(), CAIRO_SVG_UNIT_PX);
  picture.paint(svg, 1);
  cairo_surface_finish(svg.get());
  return bytes;
}

}  // namespace workings
