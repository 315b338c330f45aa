// Marching squares.
#include <map>

#include "sheet/chart.h"

namespace workings {
namespace {

// Two neighbouring pixels, the lower index first, between which a contour passes.
using Crossing = std::pair<size_t, size_t>;
using CrossingLinks = std::map<Crossing, std::vector<Crossing>>;

CrossingLinks link_crossings(std::span<const double> heights, size_t width, double level) {
  CrossingLinks links;
  for (size_t at = 0; at + width + 1 < heights.size(); ++at) {
    if (at % width + 1 == width) continue;
    std::vector<Crossing> crossed;
    for (const Crossing& side : {Crossing{at, at + 1}, Crossing{at + 1, at + width + 1},
                                 Crossing{at + width, at + width + 1}, Crossing{at, at + width}}) {
      if ((heights[side.first] > level) != (heights[side.second] > level)) crossed.push_back(side);
    }
    for (size_t i = 0; i < crossed.size(); ++i) links[crossed[i]].push_back(crossed[i ^ 1]);
  }
  return links;
}

}  // namespace

std::vector<Series> contour_lines(const Plot& plot, std::span<const double> heights, size_t width,
                                  double level, const Series& look) {
  const size_t rows = heights.size() / width;
  const auto add_crossing = [&](Series& line, Crossing crossing) {
    const auto [from, to] = crossing;
    const double fraction = (level - heights[from]) / (heights[to] - heights[from]);
    const auto along = [&](size_t a, size_t b, size_t count) {
      return (std::lerp(static_cast<double>(a), static_cast<double>(b), fraction) + 0.5) /
             static_cast<double>(count);
    };
    add_point(line, std::lerp(plot.x.low, plot.x.high, along(from % width, to % width, width)),
              std::lerp(plot.y.high, plot.y.low, along(from / width, to / width, rows)));
  };
  CrossingLinks links = link_crossings(heights, width, level);
  std::vector<Series> lines;
  // Open lines are followed from an end. What is left after them is closed loops.
  for (const size_t neighbours : {1, 2}) {
    for (const auto& [start, own] : links) {
      if (own.size() != neighbours) continue;
      Series& line = lines.emplace_back(look);
      add_crossing(line, start);
      for (Crossing at = start; !links[at].empty();) {
        const Crossing next = links[at].back();
        links[at].pop_back();
        std::erase(links[next], at);
        add_crossing(line, at = next);
      }
    }
  }
  return lines;
}

}  // namespace workings
