#include "sheet/plot.h"

#include <utility>

#include "sheet/layout.h"

namespace workings {

std::vector<CellId> Plot::cells() const {
  std::vector<CellId> found;
  for (const Series& own : series) {
    for (const auto& point : own.points) {
      for (const Formula* side : {&point.first, &point.second})
        std::ranges::copy(side->cells(), std::back_inserter(found));
    }
    if (own.value) std::ranges::copy(own.value->cells(), std::back_inserter(found));
  }
  return found;
}

Plot Plot::at_frame(size_t frame) const {
  Plot still = *this;
  still.frames.clear();
  for (const Series& own : std::exchange(still.series, {})) {
    Series& shown = still.series.emplace_back(own);
    if (std::exchange(shown.points_per_frame, 0) == 0) continue;
    shown.points.resize(std::min(own.points.size(), 1 + frame * own.points_per_frame));
    still.series.push_back({Mark::discs, {shown.points.back()}, own.colour});
  }
  if (frames.empty()) return still;
  const PlotFrame& own = frames.at(frame);
  still.title = own.title;
  still.series.insert(still.series.end(), own.series.begin(), own.series.end());
  if (own.picture.empty()) return still;
  still.picture = own.picture;
  still.picture_colours = own.picture_colours;
  return still;
}

Plot picture_plot(std::span<const float> values, size_t width, double height,
                  std::span<const size_t> marked) {
  const size_t lines = values.size() / width;
  Plot plot{.x = {0, static_cast<double>(width)},
            .y = {static_cast<double>(lines), 0},
            .width = height *
                     std::clamp(static_cast<double>(width) / static_cast<double>(lines), 0.7, 2.0),
            .height = height,
            .axes_through_origin = false,
            .series = {{Mark::discs, {}, 2}},
            .picture = Pixels(lines)};
  const auto [lowest, highest] = std::ranges::minmax(values);
  for (size_t i = 0; i < values.size(); ++i) {
    const double fraction =
        highest > lowest ? (double{values[i]} - lowest) / (double{highest} - lowest) : 0;
    plot.picture[i / width].push_back(std::isfinite(fraction) ? static_cast<uint8_t>(255 * fraction)
                                                              : 0);
  }
  for (const size_t i : marked) {
    const size_t line = i / width;
    plot.series[0].points.emplace_back(static_cast<double>(i % width) + 0.5,
                                       static_cast<double>(line) + 0.5);
  }
  return plot;
}

Plot bars_beside(GridRef probabilities, size_t rows) {
  const auto height = static_cast<double>(rows);
  Plot plot{.y = {height, 0},
            .width = 3,
            .height = height * on_screen.cell_height / plot_unit,
            .axes_through_origin = false,
            .series = {{Mark::bars}},
            .follows_rows = true};
  for (size_t r = 0; r < rows; ++r)
    plot.series[0].points.emplace_back(probabilities(r), static_cast<double>(r) + 0.5);
  return plot;
}

}  // namespace workings
