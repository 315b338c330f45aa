#pragma once

#include "sheet/worksheet.h"

// Positions, in pixels at a font size of 14, from a section's top left. There is room for the
// words of every language, so the page stands still when the language changes.
namespace workings {

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
};

// The dimensions that differ between a screen and a spreadsheet.
struct LayoutSizes {
  double cell_height;
  double line_height;
  double margin;
  double near_gap;
  double apart_gap;
  double column = 0;  // if set, each cell is this wide, and each box fills whole columns
};
inline constexpr LayoutSizes on_screen{28, 18, 4, 10, 20};
inline constexpr double digit_size = 17;  // the font size of a cell

enum class Align : uint8_t { left, centre, right };
constexpr auto names_of(Align) { return name_list("left", "centre", "right"); }

struct PlacedText {
  Text text;  // a name may be too long for its box, and must then be cut
  Box box;
  TextRole role;
  Align align = Align::centre;
};

struct PlacedGrid {
  GridRef grid;
  Box box;  // shared evenly by its cells
};

struct PlacedPlot {
  const Plot* plot;
  Box box;
};

struct Page {
  double width = 0;
  double height = 0;
  std::vector<PlacedGrid> grids;
  std::vector<PlacedText> texts;
  std::vector<PlacedPlot> plots;
  std::optional<double> divider;
};

// Estimates, since fonts differ.
double text_width(const Text& text);
double room_for(const Cell& cell);

// A plot's whole size, and the part of it that the data fills.
Box plot_extent(const Plot& plot);
Box plot_area(const Plot& plot);

// A slider is ignored, so print must lay out as_stills(section).
Page lay_out(const Worksheet& sheet, const Section& section, const LayoutSizes& sizes = on_screen);

}  // namespace workings
