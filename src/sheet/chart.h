#pragma once

#include "sheet/plot.h"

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
// A chart with this fraction of its ranges added on every side.
Plot widened(Plot plot, double fraction);
// Horizontal bars, from the top down.
Plot bar_chart(Text x_name, const std::vector<std::pair<Text, double>>& bars);
// The legend of the named series, as a plot to put beside theirs.
Plot legend_of(const std::vector<Series>& series);
// The outline of a histogram.
Series histogram(std::vector<double> values);

// The lines along which a surface has this level, each a copy of `look` with points of its own.
// `heights` has one for each pixel of a picture that fills the plot, `width` to a row.
std::vector<Series> contour_lines(const Plot& plot, std::span<const double> heights, size_t width,
                                  double level, const Series& look);

// Leaves out a point that is not finite.
void add_point(Series& series, double x, double y);

}  // namespace workings
