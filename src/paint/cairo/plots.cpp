#include "paint/cairo/page.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

Colour series_colour(size_t number, Colour own) {
  return number == 0 ? own : colours::of_series[(number - 1) % colours::of_series.size()];
}

Pen pen_for(const Series& series) {
  static const std::vector<std::vector<double>> traces{{}, {7, 3}, {2, 2}, {9, 3, 2, 3}, {14, 3}};
  Pen plain{series_colour(series.colour, colours::faint), series.colour > 0 ? 2 : 1.5};
  switch (series.mark) {
    case Mark::latest_line: return {colours::red, 2};
    case Mark::path: return {colours::accent, 4};
    case Mark::contour: return {series_colour(series.colour, colours::line), 0.7};
    case Mark::cursor: return {colours::accent, 1};
    case Mark::area: return {colours::accent, 1.5};
    case Mark::dashes: return {plain.colour, plain.width, {5, 3}};
    case Mark::trace:
      return {plain.colour, plain.width, traces[(series.colour - 1) % traces.size()]};
    default: return plain;
  }
}

class PlotPainter {
 public:
  PlotPainter(Canvas& canvas, const Worksheet& sheet, const Plot& plot, const FillState& state)
      : canvas_(canvas), sheet_(sheet), plot_(plot), state_(state), area_(plot_area(plot)) {}

  void paint() {
    if (!plot_.picture.empty()) paint_picture();
    if (plot_.axes_through_origin) paint_origin_axes();
    if (!plot_.x_axis.ticks.empty()) paint_tick_axes();
    // A dot on the edge is drawn whole.
    constexpr double spill = 7;
    canvas_.clipped(
        {area_.x - spill, area_.y - spill, area_.width + 2 * spill, area_.height + 2 * spill},
        [&] { paint_series(); });
    for (const Annotation& annotation : plot_.annotations) paint_annotation(annotation);
  }

 private:
  CanvasPoint place_of(double x, double y) const {
    return {area_.x + (x - plot_.x.low) / (plot_.x.high - plot_.x.low) * area_.width,
            area_.y + (y - plot_.y.high) / (plot_.y.low - plot_.y.high) * area_.height};
  }
  std::string localize(const Text& text) const { return canvas_.typesetter.localize(text); }
  static TextStyle small(double size, Align align) {
    return {size, colours::faint, Face::plain, align};
  }

  void paint_picture() {
    const bool coloured = !plot_.picture_colours.empty();
    std::vector<Colour> pixels;
    for (size_t y = 0; y < plot_.picture.size(); ++y) {
      for (size_t x = 0; x < plot_.picture[y].size(); ++x) {
        const Colour ink = coloured ? series_colour(plot_.picture_colours[y][x], 0) : 0;
        pixels.push_back(colours::between(colours::white, ink, plot_.picture[y][x] / 255.0));
      }
    }
    canvas_.image(area_, pixels, plot_.picture[0].size(), coloured);
    if (!coloured) canvas_.outline(area_, {colours::line});
  }

  void paint_origin_axes() {
    const CanvasPoint zero = place_of(0, 0);
    canvas_.line({area_.x, zero.y}, {area_.right(), zero.y}, {colours::line});
    canvas_.line({zero.x, area_.y}, {zero.x, area_.bottom()}, {colours::line});
    const Box whole = plot_extent(plot_);
    const Box foot{0, whole.height - 13, whole.width, 13};
    canvas_.write(short_number(plot_.x.low), foot, small(11, Align::left));
    canvas_.write(short_number(plot_.x.high), foot, small(11, Align::right));
    const bool rightwards = zero.x < whole.width / 3;
    canvas_.write(short_number(plot_.y.high),
                  {zero.x + (rightwards ? 4 : -64), area_.y - 6, 60, 13},
                  small(11, rightwards ? Align::left : Align::right));
  }

  void paint_tick_axes() {
    const auto gridline = [&](CanvasPoint from, CanvasPoint to) {
      if (plot_.picture.empty()) canvas_.line(from, to, {colours::rule});
    };
    for (const auto& [at, text] : plot_.x_axis.ticks) {
      const double x = place_of(at, 0).x;
      gridline({x, area_.y}, {x, area_.bottom()});
      canvas_.write(localize(text), {x - 40, area_.bottom() + 3, 80, 16}, small(12, Align::centre));
    }
    for (const auto& [at, text] : plot_.y_axis.ticks) {
      const double y = place_of(0, at).y;
      gridline({area_.x, y}, {area_.right(), y});
      canvas_.write(localize(text), {0, y - 8, area_.x - 5, 16}, small(12, Align::right));
    }
    const CanvasPoint corner{area_.x, area_.bottom()};
    canvas_.line(
        std::array{CanvasPoint{area_.x, area_.y}, corner, CanvasPoint{area_.right(), corner.y}},
        {colours::line});
    canvas_.write(localize(plot_.x_axis.name), {area_.x, area_.bottom() + 22, area_.width, 16},
                  small(12, Align::centre));
    canvas_.write_up(localize(plot_.y_axis.name), {0, area_.y, 16, area_.height},
                     small(12, Align::centre));
  }

  std::vector<CanvasPoint> points_so_far(const Series& series) const {
    const auto is_ready = [&](const Formula& side) {
      return std::ranges::none_of(side.cells(),
                                  [&](CellId cell) { return state_.unfilled.contains(cell); });
    };
    std::vector<CanvasPoint> points;
    for (const auto& [x, y] : series.points) {
      const CanvasPoint point = place_of(sheet_.evaluate(x).value, sheet_.evaluate(y).value);
      if (is_ready(x) && is_ready(y) && std::isfinite(point.x + point.y)) points.push_back(point);
    }
    return points;
  }

  // NaN until its cells are filled in.
  double value_of(const Series& series) const {
    const auto is_unfilled = [&](CellId cell) { return state_.unfilled.contains(cell); };
    if (!series.value || std::ranges::any_of(series.value->cells(), is_unfilled)) return NAN;
    return sheet_.evaluate(*series.value).value;
  }

  bool is_lit(const Series& series) const {
    if (!state_.current || series.links.empty()) return false;
    std::vector<CellId> cells = sheet_.operands_used(sheet_[*state_.current].formula.value_or(0));
    cells.push_back(*state_.current);
    return std::ranges::find_first_of(series.links, cells) != series.links.end();
  }

  Pen edge_pen(const Series& series) const {
    const double weight = value_of(series);
    const Colour colour = weight > 0   ? colours::of_series[0]
                          : weight < 0 ? colours::of_series[3]
                                       : colours::line;
    const double width = std::isnan(weight) ? 1.5 : 0.7 + 2.6 * std::tanh(std::abs(weight) / 2);
    return {is_lit(series) ? colours::ink : colour, is_lit(series) ? width + 1.5 : width,
            weight < 0 ? std::vector{5.0, 3.0} : std::vector<double>{}};
  }

  void paint_node(const Series& series, CanvasPoint point) {
    const double value = value_of(series);
    canvas_.circle(point, node_radius,
                   std::isnan(value) ? colours::white
                   : value == 0      ? colours::inactive
                                     : colours::of(Tint::green),
                   is_lit(series) ? Pen{colours::ink, 3} : Pen{colours::faint});
    if (std::isnan(value)) return;
    canvas_.write(brief_number(value), {point.x - node_radius, point.y - 8, 2 * node_radius, 16},
                  {12, colours::ink, Face::plain, Align::centre});
  }

  void paint_series() {
    const Series* latest = nullptr;
    for (const Series& series : plot_.series) {
      const std::vector<CanvasPoint> points = points_so_far(series);
      if (points.empty()) continue;
      if (series.mark == Mark::latest_line) {
        latest = &series;
      } else if (series.mark == Mark::edge) {
        canvas_.line(points, edge_pen(series));
      } else if (series.mark == Mark::panel) {
        canvas_.line(points, is_lit(series) ? Pen{colours::ink, 2} : Pen{colours::line},
                     colours::white);
      } else if (joins_points(series.mark)) {
        canvas_.line(
            points, pen_for(series),
            series.mark == Mark::area ? std::optional(colours::of(Tint::blue)) : std::nullopt);
      } else if (series.mark == Mark::spans) {
        for (size_t i = 0; i + 1 < points.size(); i += 2) {
          const auto [left, right] = std::minmax(points[i].x, points[i + 1].x);
          canvas_.fill({left, points[i].y - 8, std::max(right - left, 1.0), 16},
                       series_colour(series.colour, colours::accent));
        }
      } else {
        for (const CanvasPoint point : points) paint_mark(series, point);
      }
    }
    if (latest != nullptr)
      canvas_.clipped(area_, [&] { canvas_.line(points_so_far(*latest), pen_for(*latest)); });
  }

  void paint_mark(const Series& series, CanvasPoint point) {
    const Colour colour = series_colour(series.colour, colours::accent);
    const double zero = place_of(0, 0).x;
    const Box bar{std::min(point.x, zero), point.y - 7, std::max(std::abs(point.x - zero), 1.0),
                  14};
    switch (series.mark) {
      case Mark::nodes: return paint_node(series, point);
      case Mark::crosses:
        for (const double slope : {-6, 6})
          canvas_.line({point.x - 6, point.y - slope}, {point.x + 6, point.y + slope}, {colour, 3});
        return;
      case Mark::bars: return canvas_.fill(bar, colour);
      case Mark::rings: return canvas_.circle(point, 3.5, colours::white, {colours::ink});
      case Mark::halos:
        if (!series.links.empty() && !is_lit(series)) return;
        return canvas_.circle(
            point, 6.5, {}, {series_colour(series.colour, colours::ink), is_lit(series) ? 3 : 0.8});
      case Mark::specks: return canvas_.circle(point, 2, colour, {colour, 0});
      case Mark::discs: return canvas_.circle(point, 3.5, colour, {colours::ink});
      default: return canvas_.circle(point, 3.5, colour, {colours::white});
    }
  }

  void paint_annotation(const Annotation& annotation) {
    const TextStyle style{13};
    Box box = canvas_.typesetter.measure(localize(annotation.text), style);
    const CanvasPoint point = place_of(annotation.x, annotation.y);
    box = {point.x - (annotation.left_aligned ? 0 : box.width / 2), point.y - box.height / 2,
           box.width + 2, box.height};
    canvas_.fill(box, colours::white);
    canvas_.write(localize(annotation.text), box, style);
  }

  Canvas& canvas_;
  const Worksheet& sheet_;
  const Plot& plot_;
  const FillState& state_;
  Box area_;
};

}  // namespace

void paint_plot(Canvas& canvas, const Worksheet& sheet, const Plot& plot, const FillState& state) {
  PlotPainter(canvas, sheet, plot, state).paint();
}

std::string plot_png(const Worksheet& sheet, const Plot& plot, RenderContext& context) {
  const Box extent = plot_extent(plot);
  const Surface image = image_surface(png_density * extent.width, png_density * extent.height);
  Typesetter typesetter(context);
  Canvas canvas(image, typesetter);
  canvas.clear();
  canvas.within({0, 0}, png_density, [&] { paint_plot(canvas, sheet, plot); });
  return png_of(image);
}

}  // namespace workings
