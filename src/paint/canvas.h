#pragma once

#include <cairo.h>

#include <map>
#include <memory>

#include "paint/colours.h"
#include "paint/paint.h"
#include "sheet/layout.h"

// Shapes and words on a cairo surface, in the layout's pixels.
namespace workings {

using colours::Colour;

struct Spot {
  double x;
  double y;
};

struct Pen {
  Colour colour;
  double width = 1;
  std::vector<double> dashes;
};

enum class Face : uint8_t { plain, bold, maths, code };

struct TypeStyle {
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

// Sets each text once, and keeps it for the next frame.
class Typesetter {
 public:
  explicit Typesetter(Press& press);

  std::string say(const Text& text) const { return text.in(press_.language); }
  // With a `width`, lines are broken to fit it or, if `cut`, end in an ellipsis.
  Box measure(const std::string& text, const TypeStyle& type, double width = 0, bool cut = false);
  void show(cairo_t* cairo, const std::string& text, const TypeStyle& type, double width, bool cut);
  // No larger than `type` says, and small enough for the width, but at least `least`.
  double size_to_fit(const std::string& text, const TypeStyle& type, double width, double least);

 private:
  using Object = std::unique_ptr<void, void (*)(void*)>;
  void* layout_of(const std::string& text, const TypeStyle& type, double width, bool cut);

  Press& press_;
  Object context_;
  std::map<std::tuple<std::string, double, Face, Align, double, bool>, Object> layouts_;
};

class Canvas {
 public:
  Canvas(const Surface& surface, Typesetter& setter)
      : typesetter(setter), cairo_(cairo_create(surface.get()), cairo_destroy) {}

  // Runs `draw` with the point 0, 0 at `origin`, and lengths times `scale`.
  void within(Spot origin, double scale, FunctionRef<void()> draw);
  void clipped(const Box& box, FunctionRef<void()> draw);
  void clear();

  void fill(const Box& box, Colour colour);
  void outline(const Box& box, const Pen& pen);
  void line(std::span<const Spot> points, const Pen& pen, std::optional<Colour> inside = {});
  void line(Spot from, Spot to, const Pen& pen) { line(std::array{from, to}, pen); }
  void circle(Spot centre, double radius, std::optional<Colour> inside, const Pen& pen);
  // Rows of pixels, stretched over the box.
  void image(const Box& box, std::vector<Colour> pixels, size_t width, bool smooth);

  // Midway down the box. What is too wide is made smaller, and then cut.
  void write(const std::string& text, const Box& box, TypeStyle type);
  // The same, reading upwards.
  void write_up(const std::string& text, const Box& box, const TypeStyle& type);
  // From the top of the box, whatever its height.
  void paragraph(const std::string& text, const Box& box, const TypeStyle& type);

  void end_page() { cairo_show_page(cairo_.get()); }

  Typesetter& typesetter;

 private:
  void use(Colour colour);
  void stroke(const Pen& pen, std::optional<Colour> inside);

  std::unique_ptr<cairo_t, void (*)(cairo_t*)> cairo_;
};

}  // namespace workings
