// The whole sheet as one picture.
#include <cairo-svg.h>

#include "paint/flow.h"

namespace workings {
namespace {

class Poster {
 public:
  Poster(const Worksheet& sheet, Press& press)
      : width(std::max(least_width, largest_section(sheet).width) + 2 * margin),
        typesetter_(press),
        pieces_(flow_of(sheet, {width - 2 * margin, HUGE_VAL, false}, typesetter_)) {
    for (const Piece& piece : pieces_) height += piece.height;
  }

  void paint(const Surface& surface, double scale) {
    Canvas canvas(surface, typesetter_);
    canvas.clear();
    for (double y = margin; const Piece& piece : pieces_) {
      canvas.within({scale * margin, scale * y}, scale, [&] { piece.paint(canvas); });
      y += piece.height;
    }
  }

  double width;
  double height = 2 * margin;

 private:
  static constexpr double least_width = 560;
  static constexpr double margin = 24;

  Typesetter typesetter_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::string sheet_png(const Worksheet& sheet, Press& press) {
  constexpr double longest_side = 32'000;  // that cairo can make
  Poster poster(sheet, press);
  const double scale = std::min(png_density, longest_side / std::max(poster.width, poster.height));
  const Surface image = image_surface(scale * poster.width, scale * poster.height);
  poster.paint(image, scale);
  return png_of(image);
}

std::string sheet_svg(const Worksheet& sheet, Press& press) {
  Poster poster(sheet, press);
  std::string bytes;
  const Surface svg =
      owned(cairo_svg_surface_create_for_stream(append_bytes, &bytes, poster.width, poster.height));
  cairo_svg_surface_set_document_unit(svg.get(), CAIRO_SVG_UNIT_PX);
  poster.paint(svg, 1);
  cairo_surface_finish(svg.get());
  return bytes;
}

}  // namespace workings
