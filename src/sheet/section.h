#pragma once

#include <span>
#include <variant>

#include "sheet/grid.h"

// What stands beside what on a sheet. layout.h turns this into positions.
namespace workings {

enum class TextRole : uint8_t { symbol, sign, name, label, code, prose };
constexpr auto names_of(TextRole) {
  return name_list("symbol", "sign", "name", "label", "code", "prose");
}

struct Label {
  std::vector<Text> lines;
  TextRole role = TextRole::label;
};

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
  trace,  // each colour has its own dash pattern, so that it also reads in black and white
  area,
  dots,
  discs,   // dots with a dark rim
  specks,  // small, faint dots for a dense scatter plot
  rings,   // hollow dots
  halos,   // larger rings, drawn around other dots
  bars,
  spans  // horizontal bars, each between two consecutive points
};
constexpr auto names_of(Mark) {
  return name_list("line", "latest_line", "path", "dashes", "trace", "area", "dots", "discs",
                   "specks", "rings", "halos", "bars", "spans");
}

constexpr bool joins_points(Mark mark) { return mark <= Mark::area; }

// Coordinates are formulas, so a point appears with its cells and moves when they are edited.
struct Series {
  Mark mark = Mark::line;
  std::vector<std::pair<Formula, Formula>> points;
  size_t colour = 0;  // counted from 1; 0 is the mark's default
  Text name;          // for a legend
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

struct Plot {
  Text title;
  Interval x;
  Interval y;
  double width = 4;  // in cell heights
  double height = 3;
  bool axes_through_origin = true;  // for a plot that has no x_axis and y_axis
  std::vector<Series> series;
  std::vector<std::vector<uint8_t>> picture;  // a background, as rows of opacities from 0 to 255
  std::vector<Annotation> annotations;
  std::vector<std::vector<uint8_t>> picture_colours;  // numbered like Series::colour; else black
  PlotAxis x_axis;
  PlotAxis y_axis;

  // Every cell that its points mention.
  std::vector<CellId> cells() const;
};

// A greyscale image with `width` pixels in a row, darker for larger values, with a dot on each
// marked pixel. `height` is in cell heights.
Plot picture_plot(std::span<const float> values, size_t width, double height,
                  std::span<const size_t> marked);

// A bar for each row of a column of probabilities.
Plot bars_beside(GridRef probabilities, size_t rows);

// A line down the whole section. Each band that has one keeps its items to either side.
struct Divider {};

// How far an item is from the one before it.
enum class Spacing : uint8_t { near, touching, apart };
enum class Side : uint8_t { none, left, right };

struct Item {
  std::variant<GridRef, Label, Plot, Divider> content;
  Spacing spacing = Spacing::near;
  Text sign;         // written in the gap before it, such as "ReLU" or "="
  std::string lane;  // items of one lane start at the same x, and their cells are as wide
  Side row_names = Side::none;
  bool column_names = false;
  bool headed = true;
};

// A horizontal row of items, aligned at the top.
using Band = std::vector<Item>;

// A part of a sheet that is best seen whole: a screen, or a page.
struct Section {
  Text title;
  std::vector<Band> bands;
};

}  // namespace workings
