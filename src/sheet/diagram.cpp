#include "sheet/diagram.h"

#include <numeric>

namespace workings {
namespace {

constexpr double diagram_margin = node_radius + 9;
constexpr double diagram_heading = 22;
constexpr double glyph_width = 50;
constexpr double glyph_height = 30;

}  // namespace

Diagram::Diagram(size_t columns, size_t tallest, double column_pitch, double row_pitch)
    : column_pitch_(column_pitch), row_pitch_(row_pitch) {
  const double width = static_cast<double>(columns - 1) * column_pitch + 2 * diagram_margin;
  const double height = static_cast<double>(tallest) * row_pitch + diagram_heading + 8;
  plot_ = {.x = {0, width},
           .y = {height, 0},
           .width = width / plot_unit,
           .height = height / plot_unit,
           .axes_through_origin = false};
}

std::pair<double, double> Diagram::centre_of(size_t column, size_t node) const {
  const double from_middle =
      static_cast<double>(node) - static_cast<double>(sizes_[column] - 1) / 2;
  return {diagram_margin + static_cast<double>(column) * column_pitch_,
          (plot_.y.low + diagram_heading) / 2 + from_middle * row_pitch_};
}

void Diagram::add_column(const Text& heading, const std::vector<Node>& nodes) {
  const size_t column = sizes_.size();
  sizes_.push_back(nodes.size());
  const auto [x, top] = centre_of(column, 0);
  plot_.annotations.push_back({x, top - node_radius - diagram_heading / 2 - 2, heading});
  for (size_t n = 0; n < nodes.size(); ++n) {
    on_top_.push_back({.mark = Mark::nodes,
                       .points = {{x, centre_of(column, n).second}},
                       .value = nodes[n].value,
                       .links = nodes[n].links});
  }
}

void Diagram::add_edge(size_t column, size_t from, size_t to, const std::optional<Formula>& weight,
                       const std::vector<CellId>& links) {
  const auto [left, start] = centre_of(column, from);
  const auto [right, end] = centre_of(column + 1, to);
  plot_.series.push_back({.mark = Mark::edge,
                          .points = {{left, start}, {right, end}},
                          .value = weight,
                          .links = links});
}

void Diagram::add_arc(size_t column, size_t node, const std::vector<CellId>& links) {
  constexpr int pieces = 12;
  const auto [left, start] = centre_of(column, node);
  const auto [right, end] = centre_of(column + 1, node);
  const double bulge = (2 * node < sizes_[column] ? -1.5 : 1.5) * node_radius;
  Series arc{.mark = Mark::edge, .links = links};
  for (int piece = 0; piece <= pieces; ++piece) {
    const double t = static_cast<double>(piece) / pieces;
    arc.points.emplace_back(std::lerp(left, right, t),
                            std::lerp(start, end, t) + 4 * t * (1 - t) * bulge);
  }
  plot_.series.push_back(arc);
}

void Diagram::add_curve(size_t column, size_t from, size_t to, const Plot& curve,
                        const std::vector<CellId>& links) {
  const auto [left, start] = centre_of(column, from);
  const auto [right, end] = centre_of(column + 1, to);
  // Each input's curves stand at a distance of their own, so that none hides another.
  const double along = (static_cast<double>(from) + 1) / static_cast<double>(sizes_[column] + 1);
  const double x = std::lerp(left, right, sizes_[column + 1] == 1 ? 0.45 : along);
  const double y = std::lerp(start, end, (x - left) / (right - left));
  const auto corner = [&](double across, double down) {
    return std::pair<Formula, Formula>{x + across * glyph_width / 2, y + down * glyph_height / 2};
  };
  on_top_.push_back(
      {.mark = Mark::panel,
       .points = {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1), corner(-1, -1)},
       .links = links});
  const auto scaled = [](const Formula& value, Interval range, double middle, double length) {
    const double factor = length / (range.high - range.low);
    const double offset = middle - factor * std::midpoint(range.low, range.high);
    return value.op == Op::number ? Formula(offset + factor * value.number)
                                  : offset + factor * value;
  };
  for (const Series& series : curve.series) {
    for (auto& [across, up] : on_top_.emplace_back(series).points) {
      across = scaled(across, curve.x, x, glyph_width - 6);
      up = scaled(up, curve.y, y, 6 - glyph_height);
    }
  }
}

Plot Diagram::finish() const {
  Plot plot = plot_;
  plot.series.insert(plot.series.end(), on_top_.begin(), on_top_.end());
  return plot;
}

}  // namespace workings
