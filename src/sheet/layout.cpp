#include "sheet/layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "base/strings.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr double least_cell_width = 36;
constexpr double handwriting_width = 48;
constexpr double letter_width = 7.6;
constexpr double padding = 4;
constexpr double digit_width = 10;
// A name beside a row widens its section once, and a name in a cell widens every column.
constexpr size_t most_letters_in_a_cell = 26;
constexpr size_t most_letters_beside_a_row = 100;
constexpr size_t most_letters_in_a_column = 72;  // of a table
constexpr double screen_aspect = 2.2;            // of the room that a laptop leaves for a section

double lines_of(const Text& text) {
  size_t lines = 0;
  for (const Language language : all_values<Language>())
    lines = std::max(lines, split(text.in(language), '\n').size());
  return text.empty() ? 0 : static_cast<double>(lines);
}

double name_width(const Text& name, size_t most_letters = most_letters_in_a_cell) {
  return std::min(text_width(name), static_cast<double>(most_letters) * letter_width);
}

double widest_name(const std::vector<Text>& names, size_t most_letters = most_letters_in_a_cell) {
  double width = 0;
  for (const Text& name : names) width = std::max(width, name_width(name, most_letters));
  return width > 0 ? width + padding : 0;
}

double snapped(double length, double unit) {
  return unit > 0 ? std::ceil(length / unit) * unit : length;
}

// An item, with the room that it needs around its body.
struct Block {
  const Item* item = nullptr;
  std::string lane;
  Box body;
  double columns = 1;
  double left = 0;
  double right = 0;
  double above = 0;
  double gap = 0;  // before its left
};

double cell_width(const Grid& grid, const Item& item) {
  const double heading = item.headed ? text_width(grid.symbol) : 0;
  double width = std::max(least_cell_width, heading / static_cast<double>(grid.cols.size()));
  if (item.column_names) width = std::max(width, widest_name(grid.cols.names));
  for (const Cell& cell : grid.cells) width = std::max(width, room_for(cell));
  return width;
}

bool shows_column_names(const Grid& grid, const Item& item) {
  return item.column_names && !grid.cols.names.empty();
}

Block measure(const Worksheet& sheet, const Item& item, const LayoutSizes& sizes) {
  Block block{&item, item.lane};
  if (const auto* ref = std::get_if<GridRef>(&item.content)) {
    const Grid& grid = sheet[*ref];
    block.columns = static_cast<double>(grid.cols.size());
    block.body.width = (sizes.column > 0 ? sizes.column : cell_width(grid, item)) * block.columns;
    block.body.height = sizes.cell_height * static_cast<double>(grid.rows.size());
    const double names =
        snapped(widest_name(grid.rows.names, most_letters_beside_a_row), sizes.column);
    if (item.row_names == Side::left) block.left = names;
    if (item.row_names == Side::right) block.right = names;
    block.above = sizes.margin + (item.headed ? lines_of(grid.symbol) * sizes.line_height : 0);
    if (shows_column_names(grid, item)) block.above += sizes.line_height;
  } else if (const auto* label = std::get_if<Label>(&item.content)) {
    for (const Text& line : label->lines) {
      block.body.width = std::max(block.body.width, text_width(line));
      block.body.height += sizes.line_height;
    }
  } else if (const auto* plot = std::get_if<Plot>(&item.content)) {
    block.body = plot_extent(*plot);
    if (sizes.column > 0) block.body.height = snapped(block.body.height, sizes.cell_height);
    if (!plot->title.empty()) block.above = sizes.line_height + sizes.margin;
  } else {
    block.lane = "divider";
  }
  block.body.width = snapped(block.body.width, sizes.column);
  const double gap = item.spacing == Spacing::touching ? 0
                     : item.spacing == Spacing::near   ? sizes.near_gap
                                                       : sizes.apart_gap;
  const double sign = item.sign.empty() ? 0 : text_width(item.sign) + on_screen.near_gap;
  block.gap = snapped(std::max(gap, sign), sizes.column);
  return block;
}

using Blocks = std::vector<std::vector<Block>>;  // by band

void equalise_cell_widths(Blocks& bands) {
  std::map<std::string, double> widest;
  for (const auto& band : bands) {
    for (const Block& block : band) {
      widest[block.lane] = std::max(widest[block.lane], block.body.width / block.columns);
    }
  }
  for (auto& band : bands) {
    for (Block& block : band) {
      if (!block.lane.empty()) block.body.width = widest[block.lane] * block.columns;
    }
  }
}

// Moves each block of a lane to the rightmost of them, unless it must touch its neighbour. Tells
// whether any moved.
bool align_lanes(Blocks& bands) {
  std::map<std::string, double> rightmost;
  for (const auto& band : bands) {
    for (const Block& block : band) {
      if (block.item->spacing == Spacing::touching) continue;
      rightmost[block.lane] = std::max(rightmost[block.lane], block.body.x);
    }
  }
  bool moved = false;
  for (auto& band : bands) {
    for (Block& block : band) {
      if (block.lane.empty() || block.item->spacing == Spacing::touching) continue;
      moved |= block.body.x < rightmost[block.lane];
      block.body.x = rightmost[block.lane];
    }
  }
  return moved;
}

// From the left edge of one body to that of the next.
double least_distance(const Block& before, const Block& after) {
  return before.body.width + before.right + after.gap + after.left;
}

// Pushes blocks right until each clears its neighbour and meets its lane.
void place_across(Blocks& bands, double margin) {
  size_t rounds_left = 1;
  for (const auto& band : bands) rounds_left += band.size();
  do {
    if (rounds_left-- == 0) throw std::logic_error("a section's lanes cross");
    for (auto& band : bands) {
      for (size_t i = 0; i < band.size(); ++i) {
        const double least = i == 0 ? margin + band[i].left
                                    : band[i - 1].body.x + least_distance(band[i - 1], band[i]);
        band[i].body.x = std::max(band[i].body.x, least);
      }
    }
  } while (align_lanes(bands));

  // If a lane has pushed a block right, the blocks that belong next to it move right too.
  for (auto& band : bands) {
    for (size_t i = band.size(); i-- > 1;) {
      if (!band[i - 1].lane.empty() || band[i].item->spacing == Spacing::apart) continue;
      band[i - 1].body.x = band[i].body.x - least_distance(band[i - 1], band[i]);
    }
  }
}

void place_grid(const Grid& grid, const Block& block, const LayoutSizes& sizes, Page& page) {
  const double line_height = sizes.line_height;
  const double margin = sizes.margin;
  const Item& item = *block.item;
  const Box& body = block.body;
  double top = body.y - margin / 2;
  if (shows_column_names(grid, item)) {
    top -= line_height;
    const double width = body.width / static_cast<double>(grid.cols.size());
    for (double x = body.x; const Text& name : grid.cols.names) {
      page.texts.push_back({name, {x, top, width, line_height}, TextRole::name});
      x += width;
    }
  }
  if (item.headed) {
    const double height = lines_of(grid.symbol) * line_height;
    page.texts.push_back(
        {grid.symbol, {body.x, top - height, body.width, height}, TextRole::symbol});
  }
  if (item.row_names == Side::none) return;
  const bool left = item.row_names == Side::left;
  Box box{left ? body.x - block.left : body.x + body.width + margin, body.y,
          block.left + block.right - margin, sizes.cell_height};
  for (const Text& name : grid.rows.names) {
    page.texts.push_back({name, box, TextRole::name, left ? Align::right : Align::left});
    box.y += sizes.cell_height;
  }
}

// `band_height` is the height of the band's tallest grid, on which labels are centred.
void place_block(const Worksheet& sheet, const Block& block, double band_height,
                 const LayoutSizes& sizes, Page& page) {
  const double line_height = sizes.line_height;
  const auto& content = block.item->content;
  const Box& body = block.body;
  if (const auto* grid = std::get_if<GridRef>(&content)) {
    page.grids.push_back({*grid, body});
    place_grid(sheet[*grid], block, sizes, page);
  } else if (const auto* label = std::get_if<Label>(&content)) {
    Box box{body.x, body.y + std::max(0.0, band_height - body.height) / 2, body.width, line_height};
    for (const Text& line : label->lines) {
      page.texts.push_back({line, box, label->role, Align::left});
      box.y += line_height;
    }
  } else if (const auto* plot = std::get_if<Plot>(&content)) {
    page.plots.push_back({plot, body});
    const Box heading{body.x, body.y - line_height - sizes.margin / 2, body.width, line_height};
    if (!plot->title.empty()) page.texts.push_back({plot->title, heading, TextRole::title});
  } else {
    page.divider = body.x;
  }
}

void place_band(const Worksheet& sheet, std::vector<Block>& band, const LayoutSizes& sizes,
                Page& page) {
  double top = page.height;
  double band_height = 0;
  for (const Block& block : band) {
    top = std::max(top, page.height + block.above);
    if (std::holds_alternative<GridRef>(block.item->content)) {
      band_height = std::max(band_height, block.body.height);
    }
  }
  double edge = 0;
  for (Block& block : band) {
    block.body.y = top;
    place_block(sheet, block, band_height, sizes, page);
    if (!block.item->sign.empty()) {
      const Box gap{edge, top, block.body.x - block.left - edge, block.body.height};
      page.texts.push_back({block.item->sign, gap, TextRole::sign});
    }
    edge = block.body.x + block.body.width + block.right;
    page.width = std::max(page.width, edge + sizes.margin);
    page.height = std::max(page.height, top + block.body.height + sizes.margin);
  }
}

// Of the places beside and under what is there, the plot takes the one that lets a screen show the
// section largest. Among equals it takes the highest, and then the one nearest the middle.
void place_floating(const Worksheet& sheet, Block block, const LayoutSizes& sizes, Page& page) {
  const double gap = sizes.near_gap;
  std::vector<Box> taken;
  for (const PlacedGrid& grid : page.grids) taken.push_back(grid.box);
  for (const PlacedText& text : page.texts) taken.push_back(text.box);
  for (const PlacedPlot& plot : page.plots) taken.push_back(plot.box);
  if (page.divider) taken.push_back({*page.divider, 0, 1, page.height});
  std::set<double> xs{sizes.margin};
  std::set<double> ys{0};
  for (const Box& box : taken) {
    xs.insert({box.right() + gap, box.right() + 3 * gap});
    ys.insert(box.bottom() + gap);
  }
  Box best;
  std::tuple least{HUGE_VAL, 0.0, 0.0, 0.0};
  for (const double x : xs) {
    for (const double y : ys) {
      const Box own{x, y, block.body.width, block.above + block.body.height};
      const auto is_within = [&](double clearance) {
        return std::ranges::any_of(taken, [&](const Box& other) {
          return own.x < other.right() + clearance && other.x < own.right() + clearance &&
                 own.y < other.bottom() + gap / 2 && other.y < own.bottom() + gap / 2;
        });
      };
      if (is_within(gap / 2)) continue;
      const std::tuple cost{std::max(std::max(page.width, own.right()) / screen_aspect,
                                     std::max(page.height, own.bottom())),
                            y, is_within(2 * gap) ? 1.0 : 0.0, std::abs(x - page.width / 2)};
      if (cost < least) std::tie(least, best) = std::tie(cost, own);
    }
  }
  block.body.x = best.x;
  block.body.y = best.y + block.above;
  place_block(sheet, block, 0, sizes, page);
  page.width = std::max(page.width, best.right() + sizes.margin);
  page.height = std::max(page.height, best.bottom() + sizes.margin);
}

std::vector<Band> table_bands(const std::vector<std::vector<Text>>& table) {
  std::vector<Band> bands;
  for (const std::vector<Text>& row : table) {
    Band& band = bands.emplace_back();
    for (const Text& words : row) {
      const bool heads = band.empty() || (bands.size() == 1 && row[0].empty());
      Label label = paragraph(words, most_letters_in_a_column);
      label.role = heads ? TextRole::label : TextRole::prose;
      band.push_back(
          {.content = label, .spacing = Spacing::apart, .lane = std::to_string(band.size())});
    }
  }
  return bands;
}

}  // namespace

double text_width(const Text& text) {
  size_t letters = 0;
  for (const Language language : all_values<Language>()) {
    for (const std::string& line : split(text.in(language), '\n'))
      letters = std::max(letters, display_width(line));
  }
  return text.empty() ? 0 : static_cast<double>(letters) * letter_width + 2 * padding;
}

double room_for(const Cell& cell) {
  const double names = cell.origin == Origin::blank && cell.choices ? widest_name(*cell.choices)
                                                                    : name_width(cell_text(cell));
  const double width = (names - 2 * padding) * digit_width / letter_width + 2 * padding;
  return std::max(width, cell.origin == Origin::blank ? handwriting_width : 0);
}

Box plot_extent(const Plot& plot) {
  return {0, 0, plot.width * plot_unit, plot.height * plot_unit};
}

Box plot_area(const Plot& plot) {
  const Box whole = plot_extent(plot);
  if (plot.axes_through_origin) return {8, 6, whole.width - 16, whole.height - 22};
  if (plot.x_axis.ticks.empty()) return whole;
  constexpr double smaller_letters = 0.9;
  double left = 0;
  for (const auto& tick : plot.y_axis.ticks)
    left = std::max(left, smaller_letters * name_width(tick.text, most_letters_beside_a_row));
  left += padding + (plot.y_axis.name.empty() ? 0 : on_screen.line_height);
  return {left, 2 * padding, whole.width - left - on_screen.near_gap,
          whole.height - 3 * padding - 2 * on_screen.line_height};
}

Page lay_out(const Worksheet& sheet, const Section& section, const LayoutSizes& sizes) {
  const std::vector<Band> table = table_bands(section.table);
  Blocks bands;
  std::vector<Block> floating;
  for (const Band& band : table.empty() ? section.bands : table) {
    bands.emplace_back();
    for (const Item& item : band) {
      // A spreadsheet's columns are shared by all its sections, so nothing floats there.
      (item.floats && sizes.column == 0 ? floating : bands.back())
          .push_back(measure(sheet, item, sizes));
    }
  }
  equalise_cell_widths(bands);
  place_across(bands, sizes.margin);
  Page page;
  for (auto& band : bands) place_band(sheet, band, sizes, page);
  for (const Block& block : floating) place_floating(sheet, block, sizes, page);
  return page;
}

}  // namespace workings
