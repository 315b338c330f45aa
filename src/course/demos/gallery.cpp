#include "course/demos/demos.h"
#include "sheet/chart.h"

namespace workings {

Slider OptionSweep::slider() const {
  Slider own{.first_shown = first_shown};
  for (const std::string& value : values) own.stops.push_back(tr("{0} = {1}", name, value));
  return own;
}

OptionValues OptionSweep::applied(OptionValues options, size_t stop) const {
  if (!values.empty()) options[option] = values[stop];
  return options;
}

PlotAxis OptionSweep::axis() const {
  PlotAxis own{name};
  for (const std::string& value : values)
    own.ticks.push_back({static_cast<double>(own.ticks.size()), value});
  return own;
}

Section gallery(std::vector<Plot> plots, size_t across, Slider slider) {
  std::vector<Series> named;
  std::vector<Band> bands(divide_up(plots.size(), across));
  for (size_t p = 0; p < plots.size(); ++p) {
    for (const Series& series : plots[p].at_frame(0).series) {
      const auto is_same = [&](const Series& other) {
        return other.name.in(Language::en) == series.name.in(Language::en);
      };
      if (!series.name.empty() && std::ranges::none_of(named, is_same)) named.push_back(series);
    }
    bands[p / across].push_back({std::move(plots[p]), Spacing::apart});
  }
  if (!named.empty()) bands.back().push_back({legend_of(named), Spacing::apart});
  return {.bands = bands, .slider = std::move(slider)};
}

}  // namespace workings
