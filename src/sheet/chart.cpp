#include "sheet/chart.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "sheet/layout.h"

namespace workings {
namespace {

// 1, 2 or 5 times a power of ten, for about five ticks.
double round_step(Interval range) {
  const double least = (range.high - range.low) / 6;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::string tick_text(double value, double step) {
  if (value < 0) return "−" + tick_text(-value, step);
  if (value == 0) return "0";
  if (step >= 1e12 || step < 1e-6) return fmt::format("{:.4g}", value);
  if (step >= 1e6) return fmt::format("{:.12g}M", value / 1e6);
  return step >= 1e4 ? fmt::format("{:.12g}k", value / 1e3) : fmt::format("{:.12g}", value);
}

// A little wider than the values, and never empty.
Interval around(std::span<const double> values) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  const double margin = high > low ? 0.04 * (high - low) : std::max(0.5, 0.01 * std::abs(high));
  return {low - margin, high + margin};
}

}  // namespace

PlotAxis linear_axis(Text name, Interval range, bool whole) {
  constexpr int most_ticks = 7;
  PlotAxis axis{std::move(name)};
  const double step = std::max(round_step(range), whole ? 1.0 : 0);
  for (int i = 0; i < most_ticks; ++i) {
    const double at = (std::ceil(range.low / step) + i) * step;
    if (at <= range.high) axis.ticks.push_back({at, tick_text(at, step)});
  }
  return axis;
}

PlotAxis log_axis(Text name, Interval range) {
  PlotAxis powers = linear_axis(std::move(name), range, true);
  for (auto& [at, text] : powers.ticks)
    text = std::abs(at) <= 3 ? format_number(std::pow(10, at)) : "1e" + tick_text(at, 1);
  return powers;
}

PlotAxis in_percent(PlotAxis axis) {
  for (auto& [at, text] : axis.ticks) text = tick_text(100 * at, 1) + "%";
  return axis;
}

Plot chart(Text x_name, Text y_name, std::vector<Series> series) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& own : series) {
    for (const auto& [x, y] : own.points) {
      xs.push_back(x.number);
      ys.push_back(y.number);
    }
  }
  Plot plot{.x = around(xs),
            .y = around(ys),
            .width = 11,
            .height = 8.5,
            .axes_through_origin = false,
            .series = std::move(series)};
  plot.x_axis = linear_axis(std::move(x_name), plot.x);
  plot.y_axis = linear_axis(std::move(y_name), plot.y);
  return plot;
}

Plot widened(Plot plot, double fraction) {
  for (Interval* range : {&plot.x, &plot.y}) {
    const double margin = fraction * (range->high - range->low);
    *range = {range->low - margin, range->high + margin};
  }
  plot.x_axis = linear_axis(plot.x_axis.name, plot.x);
  plot.y_axis = linear_axis(plot.y_axis.name, plot.y);
  return plot;
}

Plot bar_chart(Text x_name, const std::vector<std::pair<Text, double>>& bars) {
  Series series{Mark::bars};
  PlotAxis names;
  std::vector<double> ends{0};
  for (const auto& [name, value] : bars) {
    const double place = static_cast<double>(names.ticks.size()) + 0.5;
    add_point(series, ends.emplace_back(value), place);
    names.ticks.push_back({place, name});
  }
  const auto count = static_cast<double>(bars.size());
  Plot plot = chart({}, {}, {series});
  plot.x = around(ends);
  plot.y = {count, 0};
  plot.height = 1.6 + 0.7 * count;
  plot.x_axis = linear_axis(std::move(x_name), plot.x);
  plot.y_axis = names;
  // The bars keep their room, however long the names are.
  plot.width = plot_area(plot).x / plot_unit + 9;
  return plot;
}

Plot legend_of(const std::vector<Series>& series) {
  constexpr double sample = 44;  // in pixels, as is the whole scale
  constexpr double pitch = 22;
  Plot legend{.x = {0, sample}, .axes_through_origin = false};
  for (const Series& own : series) legend.x.include(sample + text_width(own.name));
  double y = pitch;
  for (const Series& own : series) {
    if (own.name.empty()) continue;
    Series& shown = legend.series.emplace_back(Series{own.mark, {}, own.colour});
    for (const double x :
         joins_points(own.mark) ? std::vector{0.0, sample - 6} : std::vector{sample / 2})
      add_point(shown, x, y);
    legend.annotations.push_back({sample, y, own.name, true});
    y += pitch;
  }
  legend.y = {y, 0};
  legend.width = legend.x.high / plot_unit;
  legend.height = y / plot_unit;
  return legend;
}

Series histogram(std::vector<double> values) {
  // A few outliers would squeeze the rest into one bin, so they join the outermost bins.
  std::ranges::sort(values);
  const size_t outliers = values.size() / 200;
  const Interval range = around(std::span(values).subspan(outliers, values.size() - 2 * outliers));
  std::vector<double> counts(
      std::clamp<size_t>(static_cast<size_t>(std::sqrt(values.size())), 8, 40));
  const auto bins = static_cast<double>(counts.size());
  const double width = (range.high - range.low) / bins;
  for (const double value : values)
    ++counts[static_cast<size_t>(std::clamp((value - range.low) / width, 0.0, bins - 1))];
  Series outline{Mark::area};
  add_point(outline, range.low, 0);
  for (double x = range.low; const double count : counts) {
    add_point(outline, x, count);
    add_point(outline, x += width, count);
  }
  add_point(outline, range.high, 0);
  return outline;
}

void add_point(Series& series, double x, double y) {
  if (std::isfinite(x) && std::isfinite(y)) series.points.emplace_back(x, y);
}

}  // namespace workings
