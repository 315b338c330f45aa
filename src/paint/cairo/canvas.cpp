#include "paint/cairo/canvas.h"

#include <pango/pangocairo.h>

#include <numbers>

#include "base/error.h"
#include "base/strings.h"

namespace workings {
namespace {

constexpr double least_size_fraction = 0.72;

void require_success(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) throw std::runtime_error(cairo_status_to_string(status));
}

void set_font(PangoLayout* layout, const TextStyle& style) {
  const char* families = style.face == Face::maths || style.face == Face::variable
                             ? "DejaVu Serif,DejaVu Sans,WenQuanYi Micro Hei,serif"
                         : style.face == Face::code ? "DejaVu Sans Mono,monospace"
                                                    : "DejaVu Sans,WenQuanYi Micro Hei,sans-serif";
  PangoFontDescription* font = pango_font_description_new();
  pango_font_description_set_family(font, families);
  pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
  if (style.face == Face::bold) pango_font_description_set_weight(font, PANGO_WEIGHT_BOLD);
  if (style.face == Face::variable) pango_font_description_set_style(font, PANGO_STYLE_ITALIC);
  pango_layout_set_font_description(layout, font);
  pango_font_description_free(font);
}

}  // namespace

Surface image_surface(double width, double height) {
  Surface image = owned(cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, static_cast<int>(std::ceil(width)), static_cast<int>(std::ceil(height))));
  require_success(cairo_surface_status(image.get()));
  return image;
}

cairo_status_t append_bytes(void* bytes, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(bytes)->append(data, data + length);
  return CAIRO_STATUS_SUCCESS;
}

std::string png_of(const Surface& image) {
  std::string bytes;
  require_success(cairo_surface_write_to_png_stream(image.get(), append_bytes, &bytes));
  return bytes;
}

Typesetter::Typesetter(RenderContext& context)
    : context_(context),
      pango_(pango_font_map_create_context(pango_cairo_font_map_get_default()), g_object_unref) {
  auto* pango = static_cast<PangoContext*>(pango_.get());
  // Unhinted text is as wide at any scale.
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options(pango, options);
  cairo_font_options_destroy(options);
  pango_context_set_round_glyph_positions(pango, FALSE);
  pango_context_set_language(
      pango, pango_language_from_string(context.language == Language::zh ? "zh-cn" : "en"));
}

void* Typesetter::layout_of(const std::string& text, const TextStyle& style, double width,
                            bool cut) {
  const auto [known, is_new] = layouts_.try_emplace(
      {text, style.size, style.face, style.align, width, cut}, nullptr, g_object_unref);
  if (!is_new) return known->second.get();
  PangoLayout* layout = pango_layout_new(static_cast<PangoContext*>(pango_.get()));
  known->second.reset(layout);
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = printable(line);
  pango_layout_set_text(layout, join(lines, "\n").c_str(), -1);
  set_font(layout, style);
  pango_layout_set_alignment(layout, static_cast<PangoAlignment>(style.align));
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  if (width > 0) pango_layout_set_width(layout, pango_units_from_double(width));
  if (cut) pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  if (!cut) pango_layout_set_spacing(layout, pango_units_from_double(0.22 * style.size));
  if (pango_layout_get_unknown_glyphs_count(layout) > 0) context_.unprintable.insert(text);
  return layout;
}

Box Typesetter::measure(const std::string& text, const TextStyle& style, double width, bool cut) {
  if (text.empty()) return {};
  PangoRectangle extent;
  pango_layout_get_extents(static_cast<PangoLayout*>(layout_of(text, style, width, cut)), nullptr,
                           &extent);
  return {0, 0, pango_units_to_double(extent.width), pango_units_to_double(extent.height)};
}

double Typesetter::ascent(const std::string& text, const TextStyle& style) {
  return pango_units_to_double(
      pango_layout_get_baseline(static_cast<PangoLayout*>(layout_of(text, style, 0, false))));
}

void Typesetter::show(cairo_t* cairo, const std::string& text, const TextStyle& style, double width,
                      bool cut) {
  pango_cairo_show_layout(cairo, static_cast<PangoLayout*>(layout_of(text, style, width, cut)));
}

double Typesetter::size_to_fit(const std::string& text, const TextStyle& style, double width,
                               double least) {
  const double needed = measure(text, style).width;
  if (needed <= width) return style.size;
  return std::max(least, std::floor(4 * style.size * width / needed) / 4);
}

void Canvas::within(CanvasPoint origin, double scale, FunctionRef<void()> draw) {
  cairo_save(cairo_.get());
  cairo_translate(cairo_.get(), origin.x, origin.y);
  cairo_scale(cairo_.get(), scale, scale);
  draw();
  cairo_restore(cairo_.get());
  require_success(cairo_status(cairo_.get()));
}

void Canvas::clipped(const Box& box, FunctionRef<void()> draw) {
  within({0, 0}, 1, [&] {
    cairo_rectangle(cairo_.get(), box.x, box.y, box.width, box.height);
    cairo_clip(cairo_.get());
    draw();
  });
}

void Canvas::use(Colour colour) {
  const auto intensity = [&](unsigned c) { return colours::channel(colour, c) / 255.0; };
  cairo_set_source_rgb(cairo_.get(), intensity(0), intensity(1), intensity(2));
}

void Canvas::clear() {
  use(colours::white);
  cairo_paint(cairo_.get());
}

void Canvas::stroke(const Pen& pen, std::optional<Colour> inside) {
  if (inside) {
    use(*inside);
    cairo_fill_preserve(cairo_.get());
  }
  use(pen.colour);
  cairo_set_line_width(cairo_.get(), pen.width);
  cairo_set_dash(cairo_.get(), pen.dashes.data(), static_cast<int>(pen.dashes.size()), 0);
  cairo_stroke(cairo_.get());
}

void Canvas::fill(const Box& box, Colour colour) {
  use(colour);
  cairo_rectangle(cairo_.get(), box.x, box.y, box.width, box.height);
  cairo_fill(cairo_.get());
}

void Canvas::outline(const Box& box, const Pen& pen) {
  cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_MITER);
  cairo_rectangle(cairo_.get(), box.x, box.y, box.width, box.height);
  stroke(pen, {});
}

void Canvas::line(std::span<const CanvasPoint> points, const Pen& pen,
                  std::optional<Colour> inside) {
  cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_ROUND);
  cairo_new_path(cairo_.get());
  for (const auto [x, y] : points) cairo_line_to(cairo_.get(), x, y);
  stroke(pen, inside);
}

void Canvas::circle(CanvasPoint centre, double radius, std::optional<Colour> inside,
                    const Pen& pen) {
  cairo_new_path(cairo_.get());
  cairo_arc(cairo_.get(), centre.x, centre.y, radius, 0, 2 * std::numbers::pi);
  stroke(pen, inside);
}

void Canvas::image(const Box& box, std::vector<Colour> pixels, size_t width, bool smooth) {
  const auto columns = static_cast<int>(width);
  const auto rows = static_cast<int>(pixels.size() / width);
  for (Colour& pixel : pixels) pixel |= 0xff000000;
  const Surface source = owned(cairo_image_surface_create_for_data(
      reinterpret_cast<unsigned char*>(pixels.data()), CAIRO_FORMAT_RGB24, columns, rows,
      columns * static_cast<int>(sizeof(Colour))));
  clipped(box, [&] {
    cairo_t* cairo = cairo_.get();
    cairo_translate(cairo, box.x, box.y);
    cairo_scale(cairo, box.width / columns, box.height / rows);
    cairo_set_source_surface(cairo, source.get(), 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo),
                             smooth ? CAIRO_FILTER_BILINEAR : CAIRO_FILTER_NEAREST);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_paint(cairo);
  });
  // A document is written later, so it must take its own copy of the pixels now.
  cairo_surface_finish(source.get());
}

void Canvas::write(const std::string& text, const Box& box, TextStyle style) {
  if (text.empty()) return;
  style.size = typesetter.size_to_fit(text, style, box.width - 1, least_size_fraction * style.size);
  const double height = typesetter.measure(text, style, box.width, true).height;
  use(style.colour);
  cairo_move_to(cairo_.get(), box.x, box.y + (box.height - height) / 2);
  typesetter.show(cairo_.get(), text, style, box.width, true);
  cairo_new_path(cairo_.get());
}

void Canvas::write_up(const std::string& text, const Box& box, const TextStyle& style) {
  within({box.x, box.bottom()}, 1, [&] {
    cairo_rotate(cairo_.get(), -std::numbers::pi / 2);
    write(text, {0, 0, box.height, box.width}, style);
  });
}

void Canvas::paragraph(const std::string& text, const Box& box, const TextStyle& style) {
  use(style.colour);
  cairo_move_to(cairo_.get(), box.x, box.y);
  typesetter.show(cairo_.get(), text, style, box.width, false);
  cairo_new_path(cairo_.get());
}

}  // namespace workings
