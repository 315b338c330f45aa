#pragma once

#include <span>

#include "sheet/grid.h"

// Curves, dots, pictures and diagrams.
namespace workings {

struct Interval {
  double low = 0;
  double high = 1;

  void include(double value) { *this = {std::min(low, value), std::max(high, value)}; }
};

// How a series is drawn.
enum class Mark : uint8_t {
  line,
  latest_line,  // of these, only the last one whose cells are filled in is drawn
  path,         // a thick, highlighted line
  dashes,
  contour,  // a thin, faint line
  cursor,   // marks the slider's place on a plot that is otherwise still
  trace,    // each colour has its own dash pattern, so that it also reads in black and white
  edge,     // of a diagram: the larger its value the wider, and dashed if that is negative
  panel,    // a background for what is drawn after it
  area,
  dots,
  discs,   // dots with a dark rim
  specks,  // small, faint dots for a dense scatter plot
  rings,   // hollow dots
  halos,   // larger rings, drawn around other dots
  nodes,   // circles of a diagram, with the value inside
  crosses,
  bars,
  spans  // horizontal bars, each between two consecutive points
};
constexpr auto names_of(Mark) {
  return name_list("line", "latest_line", "path", "dashes", "contour", "cursor", "trace", "edge",
                   "panel", "area", "dots", "discs", "specks", "rings", "halos", "nodes", "crosses",
                   "bars", "spans");
}

constexpr bool joins_points(Mark mark) { return mark <= Mark::area; }

// Coordinates are formulas, so a point appears with its cells and moves when they are edited.
struct Series {
  Mark mark = Mark::line;
  std::vector<std::pair<Formula, Formula>> points;
  size_t colour = 0;  // counted from 1; 0 is the mark's default
  Text name;          // for a legend
  std::optional<Formula> value;
  std::vector<CellId> links;    // it lights up with these cells, and stands for the first
  size_t points_per_frame = 0;  // if set, it grows from its first point as the slider moves
};

// Rows of pixels.
using Pixels = std::vector<std::vector<uint8_t>>;

// What a plot shows at one stop of its section's slider, on top of its own series.
struct PlotFrame {
  Text title;
  std::vector<Series> series;
  Pixels picture;  // these replace the plot's own, unless they are empty
  Pixels picture_colours;
};

struct Annotation {
  double x;
  double y;
  Text text;
  bool left_aligned = false;  // otherwise the text is centred on the point
};

// The name and the ticks along one side of a plot.
struct PlotAxis {
  struct Tick {
    double at;
    Text text;
  };
  Text name;
  std::vector<Tick> ticks;
};

inline constexpr double plot_unit = 32;  // pixels
inline constexpr double node_radius = 15;

struct Plot {
  Text title;
  Interval x;
  Interval y;
  double width = 4;  // in units of `plot_unit`
  double height = 3;
  bool axes_through_origin = true;  // for a plot that has no x_axis and y_axis
  std::vector<Series> series;
  Pixels picture;  // a background, as opacities from 0 to 255
  std::vector<Annotation> annotations;
  Pixels picture_colours;  // numbered like Series::colour; else black
  PlotAxis x_axis;
  PlotAxis y_axis;
  std::vector<PlotFrame> frames;
  bool follows_rows = false;  // its y counts the rows of the grid beside it

  // Every cell that its points and values mention.
  std::vector<CellId> cells() const;
  // As it stands at one stop of the slider.
  Plot at_frame(size_t frame) const;
};

// A greyscale image with `width` pixels in a row, darker for larger values, with a dot on each
// marked pixel. `height` is that of the Plot.
Plot picture_plot(std::span<const float> values, size_t width, double height,
                  std::span<const size_t> marked);

// A bar for each row of a column of probabilities.
Plot bars_beside(GridRef probabilities, size_t rows);

}  // namespace workings
