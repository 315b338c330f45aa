#pragma once

#include <span>
#include <variant>

#include "sheet/grid.h"

// What stands beside what on a sheet. layout.h turns this into positions.
namespace workings {

enum class Lettering : uint8_t { symbol, sign, name, label, code, prose };
constexpr auto names_of(Lettering) {
  return name_list("symbol", "sign", "name", "label", "code", "prose");
}

struct Label {
  std::vector<Text> lines;
  Lettering lettering = Lettering::label;
};

struct Interval {
  double low = 0;
  double high = 1;

  void include(double value) { *this = {std::min(low, value), std::max(high, value)}; }
};

// Of a plot's `latest_line`s, only the last whose cells are filled in is drawn. A `path` stands
// out. `discs` are dots with a dark rim, `specks` are faint ones for crowds, and `halos` go round
// dots. A `trace` has a pattern of dashes for each colour, so that it can be told from the others
// without colour.
enum class Mark : uint8_t {
  line,
  latest_line,
  path,
  dashes,
  trace,
  area,
  dots,
  discs,
  specks,
  rings,
  halos,
  bars
};
constexpr auto names_of(Mark) {
  return name_list("line", "latest_line", "path", "dashes", "trace", "area", "dots", "discs",
                   "specks", "rings", "halos", "bars");
}

constexpr bool joins_points(Mark mark) { return mark <= Mark::area; }

// Coordinates are formulas, so a point appears with its cells and moves when they are edited.
struct Series {
  Mark mark = Mark::line;
  std::vector<std::pair<Formula, Formula>> points;
  size_t colour = 0;  // counted from 1; 0 is the mark's own
  Text name;          // for a legend
};

struct Tag {
  double x;
  double y;
  Text text;
  bool starts_there = false;  // else it is centred on its point
};

// The scale along one side of a plot.
struct Ruler {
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
  bool has_axes = true;  // a cross through 0, for a plot with no rulers
  std::vector<Series> series;
  std::vector<std::vector<uint8_t>> picture;  // rows of ink from 0 to 255, behind the series
  std::vector<Tag> tags;
  std::vector<std::vector<uint8_t>> picture_colours;  // as a series'; black if there are none
  Ruler across;
  Ruler up;

  // Every cell that its points mention.
  std::vector<CellId> cells() const;
};

// Values in lines of this width, darker for larger, with a dot on each that is marked. The height
// is in cells.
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

// Items side by side, with their rows level.
using Band = std::vector<Item>;

// A part of a sheet that is best seen whole: a screen, or a page.
struct Section {
  Text title;
  std::vector<Band> bands;
};

}  // namespace workings
