#pragma once

#include <cairo.h>

#include <map>
#include <memory>

#include "paint/cairo/painter.h"
#include "paint/colours.h"
#include "sheet/layout.h"

// Shapes and words on a cairo surface, in the layout's pixels.
namespace workings {

using colours::Colour;

struct CanvasPoint {
  double x;
  double y;
};

struct Pen {
  Colour colour;
  double width = 1;
  std::vector<double> dashes;
};

enum class Face : uint8_t { plain, bold, maths, variable, code };

struct TextStyle {
  double size = 14;
  Colour colour = colours::ink;
  Face face = Face::plain;
  Align align = Align::left;
};

using Surface = std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)>;
inline Surface owned(cairo_surface_t* surface) { return {surface, cairo_surface_destroy}; }
Surface image_surface(double width, double height);
// For cairo's streams; `bytes` is a std::string.
cairo_status_t append_bytes(void* bytes, const unsigned char* data, unsigned length);
std::string png_of(const Surface& image);

// Lays out text with Pango, and caches each layout for later frames.
class Typesetter {
 public:
  explicit Typesetter(RenderContext& context);

  std::string localize(const Text& text) const { return text.in(context_.language); }
  // With a `width`, lines are broken to fit it or, if `cut`, end in an ellipsis.
  Box measure(const std::string& text, const TextStyle& style, double width = 0, bool cut = false);
  // From the top of a line to its baseline.
  double ascent(const std::string& text, const TextStyle& style);
  void show(cairo_t* cairo, const std::string& text, const TextStyle& style, double width,
            bool cut);
  // The largest font size, from `least` up to that of `style`, at which the text fits the width.
  double size_to_fit(const std::string& text, const TextStyle& style, double width, double least);

 private:
  using Object = std::unique_ptr<void, void (*)(void*)>;
  void* layout_of(const std::string& text, const TextStyle& style, double width, bool cut);

  RenderContext& context_;
  Object pango_;
  std::map<std::tuple<std::string, double, Face, Align, double, bool>, Object> layouts_;
};

class Canvas {
 public:
  Canvas(const Surface& surface, Typesetter& setter)
      : typesetter(setter), cairo_(cairo_create(surface.get()), cairo_destroy) {}

  // Runs `draw` with the point 0, 0 at `origin`, and lengths times `scale`.
  void within(CanvasPoint origin, double scale, FunctionRef<void()> draw);
  void clipped(const Box& box, FunctionRef<void()> draw);
  void clear();

  void fill(const Box& box, Colour colour);
  void outline(const Box& box, const Pen& pen);
  void line(std::span<const CanvasPoint> points, const Pen& pen, std::optional<Colour> inside = {});
  void line(CanvasPoint from, CanvasPoint to, const Pen& pen) { line(std::array{from, to}, pen); }
  void circle(CanvasPoint centre, double radius, std::optional<Colour> inside, const Pen& pen);
  // Rows of pixels, stretched over the box.
  void image(const Box& box, std::vector<Colour> pixels, size_t width, bool smooth);

  // Centred vertically in the box. A text that is too wide is shrunk, and then truncated.
  void write(const std::string& text, const Box& box, TextStyle style);
  // The same, reading upwards.
  void write_up(const std::string& text, const Box& box, const TextStyle& style);
  // From the top of the box, whatever its height.
  void paragraph(const std::string& text, const Box& box, const TextStyle& style);

  void end_page() { cairo_show_page(cairo_.get()); }

  Typesetter& typesetter;

 private:
  void use(Colour colour);
  void stroke(const Pen& pen, std::optional<Colour> inside);

  std::unique_ptr<cairo_t, void (*)(cairo_t*)> cairo_;
};

}  // namespace workings
