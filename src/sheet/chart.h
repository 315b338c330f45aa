#pragma once

#include "sheet/section.h"

// Plots of plain numbers, with labelled axes.
namespace workings {

// Ticks at round numbers. With `whole`, at whole ones only.
PlotAxis linear_axis(Text name, Interval range, bool whole = false);
// `range` holds base-10 logarithms, and the ticks are labelled with their powers of ten.
PlotAxis log_axis(Text name, Interval range);
// The same ticks, written as percentages.
PlotAxis in_percent(PlotAxis axis);

// The ranges cover all the points of the series.
Plot chart(Text x_name, Text y_name, std::vector<Series> series);
// Horizontal bars, from the top down.
Plot bar_chart(Text x_name, const std::vector<std::pair<Text, double>>& bars);
// The legend of the named series, as a plot to put beside theirs.
Plot legend_of(const std::vector<Series>& series);
// The outline of a histogram.
Series histogram(std::vector<double> values);

// Leaves out a point that is not finite.
void add_point(Series& series, double x, double y);

}  // namespace workings
