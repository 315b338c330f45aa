#pragma once

#include "sheet/section.h"

// Plots of plain numbers, with rulers.
namespace workings {

// Ticks at round numbers. With `whole`, at whole ones only.
Ruler ruler(Text name, Interval range, bool whole = false);
// For a range of powers of ten.
Ruler log_ruler(Text name, Interval range);
// The same ticks, written as percentages.
Ruler in_percent(Ruler ruler);

// With room for all the series' points.
Plot chart(Text across, Text up, std::vector<Series> series);
// From the top down.
Plot bar_chart(Text across, const std::vector<std::pair<Text, double>>& bars);
// A sample and the name of each named series, to stand beside their plot.
Plot legend_of(const std::vector<Series>& series);
// The outline of a histogram.
Series histogram(std::vector<double> values);

// Leaves out a point that is not finite.
void add_point(Series& series, double x, double y);

}  // namespace workings
